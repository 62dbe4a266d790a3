#pragma once

#include <algorithm>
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

  std::uint64_t anchor_ticks = 0;
  Instant anchor{};
  double ns_per_tick = 0;
  std::uint64_t slope = 0;  // the same in fixed point
  std::uint64_t reach = 0;  // the ticks after the anchor for which the line is trusted
  Instant latest{};
};

inline constinit thread_local TickLine tick_line;

/// `steady_clock`'s time, to about a microsecond, at a fraction of its cost where the kernel keeps time by
/// the processor's time-stamp counter. It never runs backwards on one thread.
[[nodiscard, gnu::always_inline]] inline Instant precise_now() {
  TickLine& line = tick_line;
  if (line.reach == 0) [[unlikely]]
    return exact_now();
  const std::uint64_t elapsed = __builtin_ia32_rdtsc() - line.anchor_ticks;
  if (elapsed >= line.reach) [[unlikely]]
    return exact_now();
  const Duration since{static_cast<Duration::rep>((elapsed * line.slope) >> TickLine::fraction_bits)};
  return line.latest = std::max(line.latest, line.anchor + since);
}

#else

[[nodiscard]] inline Instant precise_now() { return exact_now(); }

#endif

}  // namespace ballast::detail
