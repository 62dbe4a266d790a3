#include "ballast/sidecar/setup/tls.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "ballast/sidecar/log.hpp"

namespace ballast::sidecar {

std::shared_ptr<const net::TlsServer> tls_for_callers(const config::ListenerTls& tls,
                                                      const std::string& listener) {
  if (!tls.enabled) return nullptr;
  const auto log_failure = [listener](const net::Ip& client, std::string_view why) {
    log_seldom(fmt::format("{}: TLS with a caller failed: {}", listener, why),
               "; it called from " + net::to_string(client));
  };
  return std::make_shared<net::TlsServer>(
      net::TlsServer::Options{.certificate = tls.certificate,
                              .key = tls.key,
                              .client_ca = tls.client_ca,
                              .requires_certificate = tls.requires_client_certificate,
                              .protocols = {"h2", "http/1.1", "http/1.0"},
                              .on_failure = log_failure});
}

std::shared_ptr<net::TlsClient> tls_for_endpoints(const config::Dependency& dependency) {
  // Any member of a service may turn out to speak TLS.
  if (dependency.service.empty() && std::ranges::none_of(dependency.endpoints, &config::Address::secure))
    return nullptr;
  const config::EndpointTls& tls = dependency.endpoint_tls;
  return std::make_shared<net::TlsClient>(net::TlsClient::Options{.ca = tls.ca,
                                                                  .certificate = tls.certificate,
                                                                  .key = tls.key,
                                                                  .server_name = tls.server_name,
                                                                  .verify = tls.verify});
}

}  // namespace ballast::sidecar
