#include "ballast/durable/message.hpp"

#include <charconv>

#include "ballast/sql/connection.hpp"

// A message is stored as numbers, each ended by a space, and texts, each after the number that is its length:
// status, body_lost, line, the count of fields and their names and values, the same for trailers, body.

namespace ballast::durable {
namespace {

void put(std::string& out, std::size_t number) { out.append(std::to_string(number)).push_back(' '); }

void put(std::string& out, std::string_view text) {
  put(out, text.size());
  out.append(text);
}

void put(std::string& out, const Message::Fields& fields) {
  put(out, fields.size());
  for (const auto& [name, value] : fields) {
    put(out, name);
    put(out, value);
  }
}

class MessageReader {
 public:
  explicit MessageReader(std::string_view bytes) : rest_{bytes} {}

  std::size_t number() {
    std::size_t value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    expect(error == std::errc{} && end != rest_.end());
    rest_ = {end + 1, rest_.end()};
    return value;
  }

  std::string text() {
    const std::size_t size = number();
    expect(size <= rest_.size());
    return std::string{std::exchange(rest_, rest_.substr(size)).substr(0, size)};
  }

  Message::Fields fields() {
    Message::Fields all;
    for (std::size_t left = number(); left > 0; --left) {
      std::string name = text();
      all.emplace_back(std::move(name), text());
    }
    return all;
  }

 private:
  static void expect(bool is_sound) {
    if (!is_sound) throw sql::Error{sql::Error::Kind::failed, "a stored message is damaged"};
  }

  std::string_view rest_;
};

}  // namespace

std::string Message::encode() const {
  std::string out;
  out.reserve(body.size() + 256);
  put(out, status);
  put(out, body_lost ? 1U : 0U);
  put(out, line);
  put(out, fields);
  put(out, trailers);
  put(out, body);
  return out;
}

Message Message::decode(std::string_view bytes) {
  MessageReader reader{bytes};
  Message message;
  message.status = static_cast<unsigned>(reader.number());
  message.body_lost = reader.number() != 0;
  message.line = reader.text();
  message.fields = reader.fields();
  message.trailers = reader.fields();
  message.body = reader.text();
  return message;
}

}  // namespace ballast::durable
