#pragma once

#include <memory>

#include "ballast/sidecar/proxy/proxy.hpp"

// What a sidecar with a store answers itself, on every listener.

namespace ballast::sidecar {

[[nodiscard]] inline bool is_for_desk(const http::Head& request) {
  return request.target.starts_with("/.ballast/");
}

/// As `Proxy::serve`. What is not for this listener goes on, since it may be for a sidecar below.
[[nodiscard]] std::unique_ptr<http::Handler> serve_at_desk(Proxy& proxy, http::ServerStream& caller);

}  // namespace ballast::sidecar
