#pragma once

#include <algorithm>
#include <chrono>

namespace ballast {

using Duration = std::chrono::nanoseconds;

/// A moment on the monotonic clock. The core never reads that clock: drivers pass the time in.
using Instant = std::chrono::time_point<std::chrono::steady_clock, Duration>;

inline constexpr Instant never = Instant::max();
inline constexpr Duration forever = Duration::max();

/// `from + span`, saturating at `never`. A negative span counts as zero.
[[nodiscard]] constexpr Instant after(Instant from, Duration span) {
  Duration::rep sum = 0;
  const bool overflows =
      __builtin_add_overflow(from.time_since_epoch().count(), std::max(span, Duration::zero()).count(), &sum);
  return overflows ? never : Instant{Duration{sum}};
}

/// The time from `from` to `to`: zero if `to` has passed, and `forever` if it is `never`.
[[nodiscard]] constexpr Duration between(Instant from, Instant to) {
  if (to == never) return forever;
  return to > from ? to - from : Duration::zero();
}

/// `span × factor`, saturating at zero and `forever`.
[[nodiscard]] constexpr Duration scaled(Duration span, double factor) {
  const double product = static_cast<double>(span.count()) * factor;
  if (product >= static_cast<double>(forever.count())) return forever;
  return product > 0 ? Duration{static_cast<Duration::rep>(product)} : Duration::zero();
}

/// `deadline`, brought forward by `reserve`, but by no more than half of the time left.
[[nodiscard]] constexpr Instant with_reserve(Instant deadline, Duration reserve, Instant now) {
  return deadline == never ? never : deadline - std::min(reserve, between(now, deadline) / 2);
}

[[nodiscard]] constexpr double in_seconds(Duration span) {
  return std::chrono::duration<double>{span}.count();
}

}  // namespace ballast
