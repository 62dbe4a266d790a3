#include "ballast/config/text.hpp"

#include <algorithm>
#include <cstddef>
#include <cwchar>
#include <locale>
#include <vector>

namespace ballast::config {
namespace {

constexpr std::size_t longest_shown = 60;

std::optional<std::u32string> decoded(std::string_view text) {
  using Utf8 = std::codecvt<char32_t, char8_t, std::mbstate_t>;
  if (text.empty()) return std::u32string{};
  const std::u8string bytes{text.begin(), text.end()};
  std::u32string points(bytes.size(), U'\0');
  std::mbstate_t state{};
  const char8_t* read = nullptr;
  char32_t* written = nullptr;
  const auto result = std::use_facet<Utf8>(std::locale::classic())
                          .in(state, bytes.data(), std::to_address(bytes.end()), read, points.data(),
                              std::to_address(points.end()), written);
  points.resize(static_cast<std::size_t>(written - points.data()));
  const auto is_surrogate = [](char32_t point) { return point >= 0xD800 && point <= 0xDFFF; };
  if (result != Utf8::ok || std::ranges::any_of(points, is_surrogate)) return std::nullopt;
  return points;
}

bool is_control(char32_t point) { return point < 0x20 || (point >= 0x7F && point < 0xA0); }

/// Spaces and marks that come with pasted text, and cannot be told from a plain space or from nothing.
bool is_invisible(char32_t point) {
  return point == 0xA0 || point == 0xFEFF || (point >= 0x2000 && point <= 0x200F) ||
         (point >= 0x2028 && point <= 0x202F) || (point >= 0x2060 && point <= 0x2069);
}

/// The fewest insertions, deletions, changes and swaps of neighbours that turn `from` into `to`.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  for (std::size_t j = 0; j < row.size(); ++j) row[j] = j;
  auto above = row;
  auto two_above = row;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::string recased(std::string_view text, char from, char to) {
  std::string result{text};
  for (char& letter : result) {
    if (letter >= from && letter <= from + ('z' - 'a')) letter = static_cast<char>(letter - from + to);
  }
  return result;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  const auto first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

std::string lower_case(std::string_view text) { return recased(text, 'A', 'a'); }
std::string upper_case(std::string_view text) { return recased(text, 'a', 'A'); }

bool is_word(std::string_view text, std::string_view others) {
  return !text.empty() && std::ranges::all_of(lower_case(text), [&](char letter) {
    return (letter >= 'a' && letter <= 'z') || digits.contains(letter) || others.contains(letter);
  });
}

std::string escaped(std::string_view prefix, char byte) {
  constexpr std::string_view hexadecimal = "0123456789ABCDEF";
  const auto value = static_cast<unsigned char>(byte);
  return std::string{prefix} + hexadecimal[value / 16U] + hexadecimal[value % 16U];
}

std::optional<std::size_t> password_start(std::string_view text) {
  constexpr auto nowhere = std::string_view::npos;
  if (const auto slashes = text.find("://"); slashes != nowhere) {
    // A password may hold `@`, `/` or `?` unescaped, so the user's part is taken as far as it could reach.
    const auto user = slashes + 3;
    const auto at = text.rfind('@', text.find('?', text.find('/', user)));
    if (const auto colon = text.find(':', user); at != nowhere && colon < at) return colon + 1;
  }
  for (auto equals = text.find('='); equals != nowhere; equals = text.find('=', equals + 1)) {
    const auto before = trimmed(text.substr(0, equals));
    const std::string option = lower_case(before.substr(before.find_last_of("?&= ") + 1));
    // An option's name may be percent-encoded.
    if (option.ends_with("password") || option.contains('%')) return equals + 1;
  }
  return std::nullopt;
}

std::string visible(std::string_view text, std::size_t longest) {
  const auto continues = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; };
  std::string result;
  while (!text.empty() && result.size() < longest) {
    std::size_t size = 1;
    while (size < std::min<std::size_t>(text.size(), 4) && continues(text[size])) ++size;
    const auto character = text.substr(0, size);
    const auto points = decoded(character);
    if (points && !is_control(points->front()) && !is_invisible(points->front())) {
      result += character;
    } else {
      for (const char byte : character) result += escaped("\\x", byte);
    }
    text.remove_prefix(size);
  }
  return text.empty() ? result : result + "...";
}

std::string shown(std::string_view text) {
  const auto secret = password_start(text);
  const std::string start = visible(text.substr(0, secret.value_or(text.size())), longest_shown);
  return "`" + start + (secret && !start.ends_with("...") ? "...`" : "`");
}

std::optional<std::string_view> closest(std::string_view text, std::span<const std::string_view> words) {
  const std::string typed = lower_case(text.substr(0, longest_shown));
  std::optional<std::string_view> best;
  std::size_t fewest = 1 + std::clamp<std::size_t>(typed.size() / 3, 1, 3);
  for (const auto word : words) {
    if (const auto distance = edit_distance(typed, lower_case(word)); distance < fewest) {
      fewest = distance;
      best = word;
    }
  }
  return best;
}

std::string suggestion(std::string_view text, std::span<const std::string_view> words) {
  if (const auto word = closest(text, words)) return "did you mean " + shown(*word) + "?";
  std::string list;
  for (const auto word : words) list.append(list.empty() ? "" : ", ").append(word);
  return (words.size() == 1 ? "use " : "use one of ") + list;
}

Parsed<std::string> parse_text(std::string_view text) {
  if (!decoded(text)) return std::unexpected{"it is not valid UTF-8; save the file as UTF-8"};
  return std::string{text};
}

Parsed<std::string> parse_line(std::string_view text) {
  if (const auto points = decoded(text); points && std::ranges::any_of(*points, is_control)) {
    return std::unexpected{"it holds a line break or another control character; remove that"};
  }
  return parse_text(text);
}

Parsed<std::string> parse_name(std::string_view text) {
  if (trimmed(text).empty()) return std::unexpected{"it is blank; write a name"};
  return parse_line(text);
}

}  // namespace ballast::config
