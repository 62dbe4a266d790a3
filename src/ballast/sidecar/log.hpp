#pragma once

#include <string>
#include <string_view>

#include "ballast/core/event.hpp"

// The operator's log, on standard error. Writing to it never blocks.

namespace ballast::sidecar {

void log_info(std::string_view message);
void log_warning(std::string_view message);
/// A warning that could come with every request. It is logged once in 10 s, with a count of those left out.
/// `message` must be one of a few; `aside` follows it, and may vary.
void log_seldom(const std::string& message, std::string_view aside = {});

/// Logs the events that change what happens to other calls: a breaker's new state, or an ejection.
/// Overrides are logged where they are ordered, since more is known of them there.
void log_event(const Event& event);

}  // namespace ballast::sidecar
