#pragma once

// The library, for the target ballast::ballast.

#include "ballast/core/detect/fixed.hpp"
#include "ballast/core/detect/phi.hpp"
#include "ballast/core/detect/waking_clock.hpp"
#include "ballast/library/policy.hpp"
#include "ballast/library/stale_copies.hpp"
#include "ballast/library/thread_pool.hpp"
