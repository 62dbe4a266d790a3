#pragma once

#include <string_view>

#include "ballast/core/event.hpp"

// The operator's log, on standard error. Writing to it never blocks.

namespace ballast::sidecar {

void log_info(std::string_view message);
void log_warning(std::string_view message);

/// Logs the events that change what happens to other calls: a breaker's new state, or an ejection.
/// Overrides are logged where they are ordered, since more is known of them there.
void log_event(const Event& event);

}  // namespace ballast::sidecar
