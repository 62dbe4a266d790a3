#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/net/address.hpp"
#include "ballast/net/tls/pem_file.hpp"
#include "ballast/net/tls/session.hpp"

// The two roles in TLS. Each reads its files when it is made, throwing `TlsError` if one will not do, and
// then never changes, so that threads can share it.

namespace ballast::net {

class TlsServer : Pinned {
 public:
  struct Options {
    std::string certificate;
    std::string key;
    /// If given, clients are asked for a certificate that one of these authorities signed.
    std::string client_ca{};
    bool requires_certificate = true;
    /// For ALPN, the preferred first.
    std::vector<std::string> protocols{};
    /// Hears of each failed handshake, on any thread.
    std::function<void(const Ip& client, std::string_view why)> on_failure{};
  };

  explicit TlsServer(Options options);

  [[nodiscard]] std::unique_ptr<TlsSession> open_session() const;
  void report(const Ip& client, std::string_view why) const;

  /// Whether it asks no more of a client than `other` does.
  [[nodiscard]] bool admits_as(const TlsServer& other) const {
    return !client_ca_ || (client_ca_ == other.client_ca_ &&
                           options_.requires_certificate == other.options_.requires_certificate);
  }

 private:
  Options options_;
  PemFile client_ca_;
  Owned<SSL_CTX> context_;
};

class TlsClient : Pinned {
 public:
  struct Options {
    /// The system's authorities if empty.
    std::string ca{};
    std::string certificate{};
    std::string key{};
    /// Replaces the host's name in SNI and in verification.
    std::string server_name{};
    bool verify = true;
  };

  explicit TlsClient(const Options& options);

  /// `host` is a name or an IP address. `protocol` is offered by ALPN unless it is empty. The session resumes
  /// from `ticket` if it can, and leaves the next one there.
  [[nodiscard]] std::unique_ptr<TlsSession> open_session(const std::string& host, std::string_view protocol,
                                                         std::shared_ptr<TlsTicket> ticket) const;

  /// By what the files held, so that a connection made with one is as good as one made with the other.
  bool operator==(const TlsClient& other) const;

 private:
  PemFile ca_;
  PemFile certificate_;
  PemFile key_;
  std::string server_name_;
  bool verify_;
  Owned<SSL_CTX> context_;
};

}  // namespace ballast::net
