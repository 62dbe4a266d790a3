#pragma once

#include <memory>

#include "ballast/sidecar/shift.hpp"

namespace ballast::sidecar {

/// As `Proxy::serve`, by the dependency that the gateway's routes choose.
[[nodiscard]] std::unique_ptr<http::Handler> serve_at_gateway(Shift& shift, http::ServerStream& caller);

}  // namespace ballast::sidecar
