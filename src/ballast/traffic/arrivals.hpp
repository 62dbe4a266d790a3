#pragma once

#include <cstdint>
#include <functional>

#include "ballast/core/random.hpp"
#include "ballast/net/timer.hpp"

namespace ballast::traffic {

/// Starts calls at random, as independent users would, whether or not earlier ones have ended.
class Arrivals final : net::Watcher, Pinned {
 public:
  struct Terms {
    Instant start{};
    Instant end = never;
    double per_second = 1;
    std::uint64_t seed = 0;
  };

  /// `call` is given the time at which the call was due.
  Arrivals(net::Loop& loop, const Terms& terms, std::function<void(Instant)> call);

  /// From the next call on.
  void set_rate(double per_second) { per_second_ = per_second; }
  [[nodiscard]] bool are_over() const { return next_ >= end_; }

 private:
  void wake() override;

  net::Loop& loop_;
  double per_second_;
  std::function<void(Instant)> call_;
  Random random_;
  Instant next_;
  Instant end_;
  net::Timer timer_;
};

}  // namespace ballast::traffic
