#pragma once

#include <cstdint>
#include <string>

namespace ballast::net {

/// Why a connection could not be made, or was of no use.
struct Failure {
  enum class Kind : std::uint8_t {
    none,
    unknown_host,
    no_connection,
    http_protocol,
    tls_certificate,  ///< We refused the peer's.
    tls_alert,        ///< The peer refused us.
    tls_protocol,
  };

  Kind kind = Kind::none;
  /// Such as "the certificate has expired". It has no character that a quoted string would escape.
  std::string why{};

  explicit operator bool() const { return kind != Kind::none; }
  [[nodiscard]] bool is_of_tls() const { return kind >= Kind::tls_certificate; }
};

}  // namespace ballast::net
