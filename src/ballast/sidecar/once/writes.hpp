#pragma once

#include <memory>

#include "ballast/sidecar/proxy/proxy.hpp"

namespace ballast::sidecar {

/// Whether the route's keys, tokens or fence have anything to say about the request.
[[nodiscard]] bool needs_guard(const http::Head& request, const config::Route& route);

/// Whether a request that falls back to the route `to` would escape one of its guards. It passes only one
/// gate, that of `from`, the route on which it came.
[[nodiscard]] bool escapes_guard(const http::Head& request, const config::Route& from,
                                 const config::Route& to);

/// As `Proxy::start`, for such a request.
[[nodiscard]] std::unique_ptr<http::Handler> start_write(Proxy& proxy, Route& route,
                                                         http::ServerStream& caller, Fallback fallback);

}  // namespace ballast::sidecar
