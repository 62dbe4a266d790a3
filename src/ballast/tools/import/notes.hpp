#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ballast/config/report.hpp"

namespace ballast::tools::importing {

struct Note {
  enum class Kind : std::uint8_t { dropped, differs };

  int line = 1;
  Kind kind = Kind::dropped;
  std::string message{};

  auto operator<=>(const Note&) const = default;
};

[[nodiscard]] constexpr std::string_view name_of(Note::Kind kind) {
  return kind == Note::Kind::dropped ? "not carried over" : "differs";
}

/// All that there is to say about a file. Problems stop the import, and notes do not.
class Notes {
 public:
  explicit Notes(std::string_view file) : problems{file} {}

  void dropped(int line, std::string message) { add(line, Note::Kind::dropped, std::move(message)); }
  void differs(int line, std::string message) { add(line, Note::Kind::differs, std::move(message)); }

  /// For what holds for many instances alike. It is said at the first of their lines.
  void once(int line, Note::Kind kind, std::string message) {
    int& first = general_.try_emplace({kind, std::move(message)}, line).first->second;
    first = std::min(first, line);
  }
  void always_differs(int line, std::string message) { once(line, Note::Kind::differs, std::move(message)); }

  [[nodiscard]] std::vector<Note> sorted() && {
    for (const auto& [note, line] : general_) add(line, note.first, note.second);
    return {notes_.begin(), notes_.end()};
  }

  config::Report problems;

 private:
  void add(int line, Note::Kind kind, std::string message) {
    notes_.insert({.line = line, .kind = kind, .message = std::move(message)});
  }

  std::set<Note> notes_;
  std::map<std::pair<Note::Kind, std::string>, int> general_;
};

}  // namespace ballast::tools::importing
