#pragma once

#include <chrono>
#include <string_view>

#include "ballast/core/time.hpp"

namespace ballast::context {

/// The wait that a Retry-After value asks for, in seconds or as a date. Zero if it cannot be read.
///
/// A date is on the server's clock, so it counts from the reply's own Date, `sent`. Only without one does it
/// count from `now`, which may disagree with that clock or be stepped.
[[nodiscard]] Duration parse_retry_after(std::string_view value, std::string_view sent,
                                         std::chrono::system_clock::time_point now);

}  // namespace ballast::context
