#pragma once

#include <chrono>
#include <string_view>

#include "ballast/core/time.hpp"

namespace ballast::context {

/// The wait that a Retry-After value asks for, in seconds or as a date. Zero if it cannot be read.
[[nodiscard]] Duration parse_retry_after(std::string_view value, std::chrono::system_clock::time_point now);

}  // namespace ballast::context
