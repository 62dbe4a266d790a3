#pragma once

#include <algorithm>
#include <atomic>

#include "ballast/core/rate_limit/turn.hpp"
#include "ballast/core/settings.hpp"

namespace ballast {

/// Evenly spaced slots, booked in order: the generic cell rate algorithm, on which both buckets rest.
/// Its whole state is the time of the next free slot, so frequent polling loses no fraction of a token.
class Schedule {
 public:
  explicit Schedule(Rate rate)
      : interval_{std::max(std::chrono::round<Duration>(rate.per / rate.calls), Duration{1})} {}

  /// Books the next slot, unless it is more than `horizon` away.
  Turn book(Instant now, Duration horizon) {
    Instant free = next_free_.load(std::memory_order_relaxed);
    while (true) {
      const Instant slot = std::max(free, now);
      const Duration distance = slot - now;
      if (distance > horizon) return {.granted = false, .wait = distance - horizon};
      if (next_free_.compare_exchange_weak(free, after(slot, interval_), std::memory_order_relaxed)) {
        return {.granted = true, .wait = distance};
      }
    }
  }

  [[nodiscard]] bool is_clear(Instant now) const { return next_free_.load(std::memory_order_relaxed) <= now; }
  /// How many slots are booked ahead of `now`.
  [[nodiscard]] double backlog(Instant now) const {
    return in_seconds(between(now, next_free_)) / in_seconds(interval_);
  }
  /// Books that many, but none beyond `horizon`.
  void preload(double slots, Duration horizon, Instant now) {
    next_free_ =
        after(now, std::min(scaled(interval_, slots), std::min(horizon, forever - interval_) + interval_));
  }
  [[nodiscard]] Duration interval() const { return interval_; }

 private:
  Duration interval_;
  std::atomic<Instant> next_free_{Instant::min()};
};

}  // namespace ballast
