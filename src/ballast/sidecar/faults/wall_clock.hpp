#pragma once

#include "ballast/core/time.hpp"

// Steps the wall clock of a process that runs under libfaketime, for all its code and its children. The
// host's clock is never touched.

namespace ballast::sidecar::faults {

/// Whether the environment has libfaketime follow a file, and leave the monotonic clock alone.
[[nodiscard]] bool can_step_wall_clock();

/// Puts it `offset` ahead of the true time. Returns whether it was seen to move.
bool step_wall_clock(Duration offset);

}  // namespace ballast::sidecar::faults
