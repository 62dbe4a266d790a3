#pragma once

#include <algorithm>
#include <utility>

#include "ballast/core/time.hpp"

namespace ballast::http::http2 {

/// How much a peer may do that costs us work and gets it nothing. It earns more by useful work, and slowly
/// by waiting.
class Allowance {
 public:
  Allowance(double most, double per_second, Instant now)
      : most_{most}, per_second_{per_second}, left_{most}, refilled_{now} {}

  /// Returns whether there was anything left.
  [[nodiscard]] bool spend(Instant now) {
    earn(per_second_ * in_seconds(between(std::exchange(refilled_, now), now)));
    if (left_ < 1) return false;
    --left_;
    return true;
  }

  void earn(double amount) { left_ = std::min(most_, left_ + amount); }

 private:
  double most_;
  double per_second_;
  double left_;
  Instant refilled_;
};

}  // namespace ballast::http::http2
