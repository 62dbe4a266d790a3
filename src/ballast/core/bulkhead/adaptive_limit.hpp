#pragma once

#include <cstdint>
#include <optional>

#include "ballast/core/reason.hpp"
#include "ballast/core/time.hpp"

namespace ballast {

/// What one attempt says about the load on its dependency.
struct LoadSample {
  /// `cancelled` if it was abandoned, and `took` is then a lower bound.
  Reason reason = Reason::ok;
  Instant began{};
  Duration took{};
};

/// Finds how many calls a dependency can take at once. Not thread-safe: its bulkhead guards it.
class AdaptiveLimit {
 public:
  explicit AdaptiveLimit(Duration call_timeout) : call_timeout_{call_timeout} {}

  [[nodiscard]] std::uint32_t limit() const { return limit_; }

  /// `in_use` counts the sample's own call.
  void observe(const LoadSample& /*sample*/, std::uint32_t /*in_use*/, Instant /*now*/) {}

 private:
  Duration call_timeout_;
  std::uint32_t limit_ = 8;
};

}  // namespace ballast
