#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace ballast::sql {

inline void replace_all(std::string& text, std::string_view word, std::string_view meaning) {
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + meaning.size()))
    text.replace(at, word.size(), meaning);
}

/// The statement in one dialect's words.
[[nodiscard]] inline std::string reworded(
    std::string_view statement, std::initializer_list<std::pair<std::string_view, std::string_view>> words) {
  std::string text{statement};
  for (const auto& [word, meaning] : words) replace_all(text, word, meaning);
  return text;
}

}  // namespace ballast::sql
