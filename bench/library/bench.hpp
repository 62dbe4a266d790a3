#pragma once

#include <cstdint>

#include "ballast/ballast.hpp"

namespace ballast::bench {

/// How often this thread has called `operator new`.
[[nodiscard]] std::uint64_t allocations();

/// Makes `count` calls in turn through `async_call`, and returns how many succeeded.
[[nodiscard]] std::uint64_t async_calls(const Policy& policy, std::uint64_t count);

}  // namespace ballast::bench
