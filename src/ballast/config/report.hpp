#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ballast/config/load.hpp"

namespace ballast::config {

/// Gathers the problems of one file. A line that is inherited or aliased many times is reported once.
class Report {
 public:
  explicit Report(std::string_view file) : file_{file} {}

  void add(int line, std::string message) {
    if (!full()) found_.emplace(line, std::move(message));
  }

  [[nodiscard]] bool empty() const { return found_.empty(); }
  /// Whether looking for more problems is wasted work.
  [[nodiscard]] bool full() const { return found_.size() >= most_problems; }

  [[nodiscard]] std::vector<Problem> sorted() const {
    std::vector<Problem> problems;
    problems.reserve(found_.size() + 1);
    for (const auto& [line, message] : found_)
      problems.push_back({.file = file_, .line = line, .message = message});
    if (full()) {
      problems.push_back({.file = file_,
                          .line = problems.back().line,
                          .message = "stopped after " + std::to_string(most_problems) + " problems"});
    }
    return problems;
  }

 private:
  static constexpr std::size_t most_problems = 1000;

  std::string file_;
  std::set<std::pair<int, std::string>> found_;
};

}  // namespace ballast::config
