#pragma once

#include <memory>

#include "ballast/sidecar/proxy/proxy.hpp"

namespace ballast::sidecar {

/// As `Proxy::start`, for an outbound call with `Ballast-Step`. It first gives the call a key that is the
/// same whenever the service does this step for the same inbound key.
[[nodiscard]] std::unique_ptr<http::Handler> start_step(Proxy& proxy, http::ServerStream& caller);

}  // namespace ballast::sidecar
