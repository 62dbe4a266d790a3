#pragma once

#include "ballast/core/time.hpp"

namespace ballast {

/// The time for which an observer has been awake. It could hear nobody while it was stopped, swapped out or
/// starved, so detectors that are given this time do not hold that silence against their peers.
class WakingClock {
 public:
  /// The observer promises to call `read` at least every `tick`, which should be no longer than the interval
  /// between heartbeats.
  WakingClock(Duration tick, Instant now) : tick_{tick}, last_{now} {}

  /// `now`, less all pauses so far. A wait of more than two ticks was a pause, and counts as one tick.
  Instant read(Instant now) {
    if (const Duration waited = between(last_, now); waited / 2 > tick_) paused_ += waited - tick_;
    last_ = std::max(last_, now);
    return last_ - paused_;
  }

  /// When this clock will show `waking`, unless there is another pause.
  [[nodiscard]] Instant real_time_of(Instant waking) const { return after(waking, paused_); }

 private:
  Duration tick_;
  Instant last_;
  Duration paused_{};
};

}  // namespace ballast
