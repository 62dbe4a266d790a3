#pragma once

#include <algorithm>

#include "ballast/core/rate_limit/schedule.hpp"

namespace ballast {

/// Paces calls: each waits for its own evenly spaced turn, for at most `max_wait`. Thread-safe.
class LeakyBucket {
 public:
  LeakyBucket(Rate rate, Duration max_wait)
      : schedule_{*checked(RateLimitSettings{.rate = rate}).rate}, max_wait_{max_wait} {}

  /// A caller who cannot wait longer than `patience` is refused without using up a turn.
  [[nodiscard]] Turn acquire(Instant now, Duration patience = forever, Priority priority = Priority::normal) {
    return schedule_.book(now, std::min(room_for(priority, max_wait_), patience));
  }

  /// It is as generous as a new one.
  [[nodiscard]] bool is_rested(Instant now) const { return schedule_.is_clear(now); }

  [[nodiscard]] double used(Instant now) const { return schedule_.backlog(now); }
  void use_up(double calls, Instant now) { schedule_.preload(calls, max_wait_, now); }

 private:
  Schedule schedule_;
  Duration max_wait_;
};

}  // namespace ballast
