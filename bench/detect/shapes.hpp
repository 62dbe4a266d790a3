#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "ballast/core/random.hpp"

namespace ballast::bench {

/// A kind of sender and network. The sender means to send once a second.
struct Shape {
  std::string_view name;
  /// Whether the detector's constants were chosen while looking at traces of this shape.
  bool tuned_on;
  bool load_changes;
  /// The times, in seconds, at which heartbeats arrive.
  std::vector<double> (*arrivals)(Random& random, double seconds);
};

[[nodiscard]] std::span<const Shape> shapes();

[[nodiscard]] std::vector<Duration> gaps_of(const Shape& shape, std::uint64_t seed, Duration length);

}  // namespace ballast::bench
