#pragma once

#include "ballast/config/safety.hpp"
#include "ballast/core/outcome.hpp"
#include "ballast/http/stream.hpp"

// What HTTP messages mean in the core's terms.

namespace ballast::sidecar {

/// Whether the request only asks for something, so that another answer can stand in for the real one.
[[nodiscard]] bool is_read(const http::Head& request, const config::Route& route);

[[nodiscard]] Safety safety_of(const http::Head& request, const config::Route& route);

[[nodiscard]] Outcome outcome_of(const http::Head& reply, const config::Rules& rules);

/// Of a stream on which no reply will come.
[[nodiscard]] Outcome outcome_of(const http::ClientStream& stream);

[[nodiscard]] bool is_tie_lost(const http::Head& reply);
[[nodiscard]] bool is_event_stream(const http::Head& reply);

}  // namespace ballast::sidecar
