#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ballast {

/// Without the blanks around it.
[[nodiscard]] constexpr std::string_view trimmed(std::string_view text) {
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes the first member from a list such as "a, b", and returns it trimmed. It may be empty.
constexpr std::string_view pop_member(std::string_view& list, char separator = ',') {
  const std::string_view member = list.substr(0, list.find(separator));
  list.remove_prefix(std::min(list.size(), member.size() + 1));
  return trimmed(member);
}

/// Nothing unless all of `text` is a number that fits.
[[nodiscard]] inline std::optional<std::uint64_t> whole_number(std::string_view text, int base = 10) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  return error == std::errc{} && end == text.end() ? std::optional{number} : std::nullopt;
}

/// Escapes that are malformed, or that stand for one of `kept`, stay as they are.
[[nodiscard]] inline std::string percent_decoded(std::string_view text, std::string_view kept = {}) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte =
        text[i] == '%' && i + 2 < text.size() ? whole_number(text.substr(i + 1, 2), 16) : std::nullopt;
    const bool is_escape = byte && !kept.contains(static_cast<char>(*byte));
    decoded.push_back(is_escape ? static_cast<char>(*byte) : text[i]);
    if (is_escape) i += 2;
  }
  return decoded;
}

}  // namespace ballast
