#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace ballast {

/// The endpoints that one call has tried. It remembers the first sixteen.
class Visits {
 public:
  enum class Kind : std::uint8_t { none, tried, unreachable };

  void note(std::uint32_t endpoint, Kind kind) {
    const std::size_t place = find(endpoint);
    if (place == visits_.size()) return;
    if (place == count_) ++count_;
    visits_.at(place) = {.endpoint = static_cast<std::uint16_t>(endpoint), .kind = kind};
  }

  [[nodiscard]] Kind of(std::uint32_t endpoint) const {
    const std::size_t place = find(endpoint);
    return place < count_ ? visits_.at(place).kind : Kind::none;
  }

  [[nodiscard]] std::size_t size() const { return count_; }

  /// Whether a request that was never sent has somewhere left to go, among this many endpoints.
  [[nodiscard]] bool leaves_any_of(std::size_t endpoints) const {
    const auto dead = std::ranges::count(std::span{visits_}.first(count_), Kind::unreachable, &Visit::kind);
    return count_ < visits_.size() && static_cast<std::size_t>(dead) < endpoints;
  }

 private:
  struct Visit {
    std::uint16_t endpoint;
    Kind kind;
  };

  [[nodiscard]] std::size_t find(std::uint32_t endpoint) const {
    std::size_t place = 0;
    while (place < count_ && visits_.at(place).endpoint != endpoint) ++place;
    return place;
  }

  std::array<Visit, 16> visits_;  // only the first `count_` are set, since every call pays for this
  std::uint8_t count_ = 0;
};

}  // namespace ballast
