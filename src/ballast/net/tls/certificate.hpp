#pragma once

#include <string>
#include <vector>

#include "ballast/net/tls/openssl.hpp"

namespace ballast::net {

/// Who a certificate says that its holder is.
struct Certificate {
  /// Its DNS names and URIs, or its common name if it has neither.
  std::vector<std::string> names;
  /// Its SHA-256 in hexadecimal.
  std::string fingerprint;

  [[nodiscard]] static Certificate of(const X509& native);
};

[[nodiscard]] bool has_expired(const X509& certificate);
/// Allowing for clocks that differ a little.
[[nodiscard]] bool is_premature(const X509& certificate);

/// Resuming a session skips verification, so it must not outlast the peer's certificate.
[[nodiscard]] bool may_resume(ssl_session_st& ticket);

}  // namespace ballast::net
