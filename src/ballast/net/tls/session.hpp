#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "ballast/core/pinned.hpp"
#include "ballast/net/buffer.hpp"
#include "ballast/net/failure.hpp"
#include "ballast/net/tls/certificate.hpp"

namespace ballast::net {

/// What lets a client's next session with the same server skip the certificates. For one thread.
using TlsTicket = Owned<ssl_session_st>;

/// One connection's TLS. It does no I/O: ciphertext comes and goes through two buffers.
class TlsSession : Pinned {
 public:
  /// The most plaintext in one record.
  static constexpr std::size_t record_size = std::size_t{16} * 1024;

  /// A client's has the name that it expects, and a place for tickets.
  explicit TlsSession(Owned<SSL> native, std::string server_name = {},
                      std::shared_ptr<TlsTicket> ticket = {});
  ~TlsSession();

  [[nodiscard]] Buffer& incoming() { return incoming_; }
  [[nodiscard]] Buffer& outgoing() { return outgoing_; }

  /// Takes all that is incoming, which moves the handshake on or adds to `plaintext`. It may add to what is
  /// outgoing.
  void decrypt(Buffer& plaintext);
  void encrypt(std::string_view plaintext);
  /// Adds the notice that nothing more comes, without which the peer takes the end for a cut.
  void close();

  [[nodiscard]] bool is_established() const { return established_; }
  /// The peer has sent that notice.
  [[nodiscard]] bool peer_closed() const { return peer_closed_; }
  /// Nothing is left to send, and no record has come in part.
  [[nodiscard]] bool is_at_rest() const;

  [[nodiscard]] const Failure& failure() const { return failure_; }
  /// In TLS 1.3 a client ends its handshake before the server has judged its certificate. This says that the
  /// server then refused it, and so has read nothing.
  [[nodiscard]] bool was_turned_away() const { return turned_away_; }

  /// What ALPN agreed on, if anything.
  [[nodiscard]] std::string_view protocol() const;
  /// The client's verified certificate, or null.
  [[nodiscard]] const Certificate* certificate() const { return certificate_ ? &*certificate_ : nullptr; }

  /// For OpenSSL, when a ticket arrives.
  static int keep_ticket(SSL* native, ssl_session_st* ticket);

 private:
  void shake_hands();
  void learn_from(int result);

  Owned<SSL> native_;
  Buffer incoming_;
  Buffer outgoing_;
  bool established_ = false;
  bool heard_ = false;
  bool peer_closed_ = false;
  bool closed_ = false;
  bool turned_away_ = false;
  Failure failure_;
  std::string server_name_;
  std::shared_ptr<TlsTicket> ticket_;
  std::optional<Certificate> certificate_;
};

}  // namespace ballast::net
