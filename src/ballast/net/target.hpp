#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace ballast::net {

class TlsClient;

/// A server to connect to: a host and a port, or the path of a Unix socket.
struct Target {
  std::string host{};
  std::uint16_t port = 0;
  std::string path{};
  /// The name that `host` was resolved from, if it was.
  std::string name{};
  /// Null for connections in clear.
  std::shared_ptr<TlsClient> tls{};

  /// What the server is called, in SNI and in its certificate.
  [[nodiscard]] std::string known_as() const;
  /// As in a URL, which leaves out the usual port of its scheme.
  [[nodiscard]] std::string authority() const;

  bool operator==(const Target& other) const;
};

}  // namespace ballast::net
