#pragma once

#include <memory>
#include <string>

#include "ballast/config/model.hpp"
#include "ballast/net/tls/context.hpp"

// TLS as the file asks for it, or null where it asks for none. These throw `net::TlsError`.

namespace ballast::sidecar {

/// `listener` is its name in the log.
[[nodiscard]] std::shared_ptr<const net::TlsServer> tls_for_callers(const config::ListenerTls& tls,
                                                                    const std::string& listener);

[[nodiscard]] std::shared_ptr<net::TlsClient> tls_for_endpoints(const config::Dependency& dependency);

}  // namespace ballast::sidecar
