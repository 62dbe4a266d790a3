#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "ballast/core/rate_limit/turn.hpp"
#include "ballast/core/settings.hpp"

namespace ballast {

/// Never admits more than `rate.calls` in any span of `rate.per`. Thread-safe.
///
/// Calls within a hundredth of the span are remembered as one group, which leaves the window with its
/// last call. That bounds memory, and errs only towards admitting slightly late.
class SlidingWindow {
 public:
  explicit SlidingWindow(Rate rate);

  [[nodiscard]] Turn acquire(Instant now, Priority priority = Priority::normal);

  /// It is as generous as a new one.
  [[nodiscard]] bool is_rested(Instant now);

  [[nodiscard]] double used(Instant now);
  /// Before the first call: counts that many as admitted now.
  void use_up(double calls, Instant now);
  /// The same, with the times at which `earlier` admitted them.
  void take_over(SlidingWindow& earlier);

 private:
  struct Group {
    Instant closes;
    Instant leaves;
    std::uint64_t calls;
  };

  std::uint64_t limit_;
  Duration span_;
  std::mutex mutex_;
  std::vector<Group> groups_;
  std::uint64_t admitted_ = 0;
};

}  // namespace ballast
