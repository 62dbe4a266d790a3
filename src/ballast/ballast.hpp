#pragma once

// The library, for the target ballast::ballast.

#include "ballast/library/policy.hpp"
#include "ballast/library/stale_copies.hpp"
#include "ballast/library/thread_pool.hpp"
