#include "ballast/library/client/headers.hpp"

#include <algorithm>

#include <strings.h>

namespace ballast {

bool Header::is(std::string_view wanted) const {
  return name.size() == wanted.size() && ::strncasecmp(name.c_str(), wanted.data(), wanted.size()) == 0;
}

std::optional<std::string> value_of(const HeaderList& headers, std::string_view name) {
  std::optional<std::string> joined;
  for (const Header& header : headers) {
    if (header.is(name)) joined = joined ? std::move(*joined) + ", " + header.value : header.value;
  }
  return joined;
}

bool detail::is_printable(std::string_view text) {
  return std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; });
}

}  // namespace ballast
