#pragma once

#include <cstdint>

#include "ballast/core/time.hpp"

namespace ballast::detail {

/// Never behind `steady_clock`, and no cheaper than it. It never runs backwards on one thread.
[[nodiscard]] Instant exact_now();

#if defined(__x86_64__) && defined(__linux__)

/// One thread's line from the processor's ticks to time, drawn through its last two readings of
/// `steady_clock`.
struct TickLine {
  static constexpr unsigned fraction_bits = 32;

  [[nodiscard]] Instant at(std::uint64_t elapsed_ticks) const {
    return start + Duration{static_cast<Duration::rep>((elapsed_ticks * slope) >> fraction_bits)};
  }

  std::uint64_t anchor_ticks = 0;
  std::uint64_t reach = 0;  // the ticks after the anchor for which the line is trusted
  std::uint64_t slope = 0;  // nanoseconds for each tick, in fixed point
  Instant start{};          // the anchor's time, raised where the line would otherwise step back
};

inline constinit thread_local TickLine tick_line;

/// `steady_clock`'s time, to about a microsecond, at a fraction of its cost where the kernel keeps time by
/// the processor's time-stamp counter. It never runs backwards on one thread.
[[nodiscard, gnu::always_inline]] inline Instant precise_now() {
  const std::uint64_t elapsed = __builtin_ia32_rdtsc() - tick_line.anchor_ticks;
  if (elapsed >= tick_line.reach) [[unlikely]]
    return exact_now();
  return tick_line.at(elapsed);
}

#else

[[nodiscard]] inline Instant precise_now() { return exact_now(); }

#endif

}  // namespace ballast::detail
