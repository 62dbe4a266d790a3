#pragma once

#include "ballast/core/time.hpp"

namespace ballast::detail {

/// `steady_clock`'s time, to about a microsecond, at a fraction of its cost where the kernel keeps time by
/// the processor's time-stamp counter. It never runs backwards on one thread.
[[nodiscard]] Instant precise_now();

/// The same, but never behind `steady_clock`, and no cheaper than it.
[[nodiscard]] Instant exact_now();

}  // namespace ballast::detail
