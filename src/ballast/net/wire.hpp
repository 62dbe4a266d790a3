#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "ballast/net/descriptor.hpp"
#include "ballast/net/tls/session.hpp"

namespace ballast::net {

/// A connected stream on its way from one owner to the next.
struct Wire {
  Descriptor descriptor;
  /// Null if it is in clear.
  std::unique_ptr<TlsSession> tls{};
  /// Plaintext that has been read ahead.
  std::string unread{};

  /// What ALPN agreed on, if anything.
  [[nodiscard]] std::string_view protocol() const { return tls ? tls->protocol() : std::string_view{}; }
};

}  // namespace ballast::net
