#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ballast/core/settings.hpp"

namespace ballast {

/// Gathers the flaws of some settings, whose keys all start with one prefix.
class Inspection {
 public:
  explicit Inspection(std::string_view prefix) : prefix_{prefix} {}

  void require(bool holds, std::string_view key, std::string message) {
    if (!holds) flaws_.push_back({.key = std::string{prefix_}.append(key), .message = std::move(message)});
  }
  void share(double value, std::string_view key) {
    require(value > 0 && value <= 1, key, "must be above 0% and at most 100%");
  }
  void positive(Duration value, std::string_view key) {
    require(value > Duration::zero(), key, "must be longer than zero");
  }
  void not_negative(Duration value, std::string_view key) {
    require(value >= Duration::zero(), key, "must not be negative");
  }
  void some(std::uint32_t value, std::string_view key) { require(value > 0, key, "must be at least 1"); }
  void include(const std::vector<Flaw>& more) { flaws_.insert(flaws_.end(), more.begin(), more.end()); }

  std::vector<Flaw> flaws() { return std::move(flaws_); }

 private:
  std::string_view prefix_;
  std::vector<Flaw> flaws_;
};

}  // namespace ballast
