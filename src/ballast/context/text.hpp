#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace ballast::context {

/// Removes the first item from a list, and returns it without the blanks around it.
inline std::string_view pop_item(std::string_view& list, char separator) {
  std::string_view item = list.substr(0, list.find(separator));
  list.remove_prefix(std::min(list.size(), item.size() + 1));
  item.remove_prefix(std::min(item.size(), item.find_first_not_of(" \t")));
  return item.substr(0, item.find_last_not_of(" \t") + 1);
}

/// Nothing unless all of `text` is a number that fits.
inline std::optional<std::uint64_t> whole_number(std::string_view text, int base = 10) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  return error == std::errc{} && end == text.end() ? std::optional{number} : std::nullopt;
}

}  // namespace ballast::context
