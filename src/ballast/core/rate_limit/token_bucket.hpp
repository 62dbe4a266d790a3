#pragma once

#include <algorithm>
#include <cstdint>

#include "ballast/core/rate_limit/schedule.hpp"

namespace ballast {

/// Admits `burst` calls at once, and `rate` in the long run. It starts full. Thread-safe.
class TokenBucket {
 public:
  TokenBucket(Rate rate, std::uint32_t burst)
      : schedule_{*checked(RateLimitSettings{.rate = rate, .burst = burst}).rate},
        credit_{std::min<Duration::rep>(burst - 1, forever / schedule_.interval()) * schedule_.interval()} {}

  [[nodiscard]] Turn acquire(Instant now, Priority priority = Priority::normal) {
    const Turn turn = schedule_.book(now, room_for(priority, credit_));
    if (turn.granted) [[likely]]
      return {};
    return {.granted = false, .wait = turn.wait};
  }

  /// It is as generous as a new one.
  [[nodiscard]] bool is_rested(Instant now) const { return schedule_.is_clear(now); }

  [[nodiscard]] double used(Instant now) const { return schedule_.backlog(now); }
  void use_up(double calls, Instant now) { schedule_.preload(calls, credit_, now); }

 private:
  Schedule schedule_;
  Duration credit_;  // how far ahead of the schedule a burst may run
};

}  // namespace ballast
