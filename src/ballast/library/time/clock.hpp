#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "ballast/library/time/alarms.hpp"
#include "ballast/library/time/precise_now.hpp"

namespace ballast {

/// Where a policy gets the time: `steady_clock`'s, unless this is a copy of a `ManualClock`.
class Clock {
 public:
  [[nodiscard, gnu::always_inline]] Instant now() const {
    if (manual_) [[unlikely]]
      return manual_->time.load();
    return detail::precise_now();
  }
  [[nodiscard]] bool is_manual() const { return manual_ != nullptr; }

  // The rest is for drivers.

  /// Never behind the time by which a wait or a callee has just found a deadline to have passed.
  [[nodiscard]] Instant exact_now() const { return manual_ ? now() : detail::exact_now(); }

  /// Runs `action` at `due`, which may be at once, unless the alarm is destroyed first.
  [[nodiscard]] std::unique_ptr<detail::Alarm> alarm(Instant due, std::function<void()> action) const;

  /// Moves a manual clock forward to `time`.
  void skip_to(Instant time) const;

 private:
  friend class ManualClock;

  struct Manual {
    std::atomic<Instant> time{Instant{std::chrono::hours{1}}};
    detail::Alarms alarms;
  };

  std::shared_ptr<Manual> manual_;
};

/// Virtual time for tests. Copies share one time. Thread-safe.
class ManualClock : public Clock {
 public:
  ManualClock() { manual_ = std::make_shared<Manual>(); }

  /// Fires, on this thread, the stop tokens and timers that fall due.
  void advance(Duration span) const;

  /// How many stop tokens and timers wait for this clock.
  [[nodiscard]] std::size_t pending() const { return manual_->alarms.pending(); }
};

}  // namespace ballast
