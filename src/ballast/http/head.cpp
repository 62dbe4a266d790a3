#include "ballast/http/head.hpp"

namespace ballast::http {

std::string_view Head::value_of(std::string_view name) const {
  for (const Field& field : fields) {
    if (same_token(field.name, name)) return field.value;
  }
  return {};
}

void Head::remove(Known known) {
  std::erase_if(fields, [known](const Field& field) { return field.known == known; });
}

void Head::own(std::string_view source) {
  text_.assign(source.begin(), source.end());
  const auto move = [from = source.data(), to = text_.data()](std::string_view& text) {
    text = {text.empty() ? to : to + (text.data() - from), text.size()};
  };
  move(method);
  move(target);
  move(phrase);
  for (Field& field : fields) {
    move(field.name);
    move(field.value);
  }
}

void Head::clear() {
  constexpr std::size_t most_worth_keeping = 8192;
  method = {};
  target = {};
  phrase = {};
  is_http10 = is_http2 = is_websocket = false;
  status = 0;
  length.reset();
  origin.reset();
  accepts_trailers = has_body = false;
  fields.clear();
  if (text_.capacity() > most_worth_keeping) {
    text_ = std::vector<char>{};
    fields.shrink_to_fit();
  }
}

}  // namespace ballast::http
