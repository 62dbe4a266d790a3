#pragma once

#include <memory>

#include "ballast/sidecar/proxy/proxy.hpp"

namespace ballast::sidecar {

/// Whether the route's keys, tokens or fence have anything to say about the request.
[[nodiscard]] bool needs_guard(const http::Head& request, const config::Route& route);

/// As `Proxy::start`, for such a request.
[[nodiscard]] std::unique_ptr<http::Handler> start_write(Proxy& proxy, Route& route,
                                                         http::ServerStream& caller, Fallback fallback);

}  // namespace ballast::sidecar
