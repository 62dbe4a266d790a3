#include "ballast/net/tls/session.hpp"

#include <algorithm>
#include <utility>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "ballast/net/tls/diagnosis.hpp"

namespace ballast::net {
namespace {

TlsSession& session_of(BIO* bio) { return *static_cast<TlsSession*>(BIO_get_data(bio)); }

int read_incoming(BIO* bio, char* into, std::size_t most, std::size_t* count) {
  Buffer& incoming = session_of(bio).incoming();
  if (incoming.empty()) {
    BIO_set_retry_read(bio);
    return 0;
  }
  *count = incoming.view().copy(into, most);
  incoming.consume(*count);
  return 1;
}

int write_outgoing(BIO* bio, const char* bytes, std::size_t size, std::size_t* count) {
  session_of(bio).outgoing().append({bytes, size});
  *count = size;
  return 1;
}

/// Joins OpenSSL to a session's buffers.
const BIO_METHOD* buffers_method() {
  static const BIO_METHOD* const method = [] {
    BIO_METHOD* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "buffers");
    BIO_meth_set_read_ex(made, &read_incoming);
    BIO_meth_set_write_ex(made, &write_outgoing);
    BIO_meth_set_ctrl(made,
                      [](BIO*, int command, long, void*) { return command == BIO_CTRL_FLUSH ? 1L : 0L; });
    return made;
  }();
  return method;
}

}  // namespace

TlsSession::TlsSession(Owned<SSL> native, std::string server_name, std::shared_ptr<TlsTicket> ticket)
    : native_{std::move(native)}, server_name_{std::move(server_name)}, ticket_{std::move(ticket)} {
  BIO* bio = BIO_new(buffers_method());
  if (bio == nullptr) throw std::bad_alloc{};
  BIO_set_data(bio, this);
  BIO_set_init(bio, 1);
  SSL_set_bio(native_.get(), bio, bio);
  if (ticket_ && *ticket_ && may_resume(**ticket_)) {
    // A copy, because OpenSSL spoils the ticket that a session has used.
    SSL_set_session(native_.get(), TlsTicket{SSL_SESSION_dup(ticket_->get())}.get());
  }
}

TlsSession::~TlsSession() = default;

int TlsSession::keep_ticket(SSL* native, SSL_SESSION* ticket) {
  const TlsSession& self = session_of(SSL_get_rbio(native));
  if (self.ticket_) self.ticket_->reset(SSL_SESSION_dup(ticket));
  return 0;
}

void TlsSession::shake_hands() {
  SSL* native = native_.get();
  ERR_clear_error();
  if (const int result = SSL_do_handshake(native); result != 1) return learn_from(result);
  established_ = true;
  const X509* peer = SSL_get0_peer_certificate(native);
  if (peer != nullptr && SSL_is_server(native) == 1) certificate_ = Certificate::of(*peer);
}

void TlsSession::decrypt(Buffer& plaintext) {
  if (!established_ && !failure_) shake_hands();
  SSL* native = native_.get();
  // OpenSSL reads no further than the record at hand, so there is no need to ask until it says "no more".
  while (established_ && !failure_ && !peer_closed_ && (!incoming_.empty() || SSL_pending(native) > 0)) {
    const std::span<char> room = plaintext.prepare(1);
    std::size_t count = 0;
    if (SSL_read_ex(native, room.data(), room.size(), &count) != 1) {
      plaintext.consume(0);
      learn_from(0);
      break;
    }
    plaintext.commit(count);
    heard_ = true;
  }
  incoming_.clear();
}

void TlsSession::encrypt(std::string_view plaintext) {
  if (plaintext.empty() || failure_ || closed_) return;
  std::size_t count = 0;
  if (SSL_write_ex(native_.get(), plaintext.data(), plaintext.size(), &count) == 1) return;
  failure_ = diagnose(*native_, server_name_);
}

void TlsSession::close() {
  if (!established_ || failure_ || std::exchange(closed_, true)) return;
  if (SSL_shutdown(native_.get()) < 0) ERR_clear_error();
}

void TlsSession::learn_from(int result) {
  const int error = SSL_get_error(native_.get(), result);
  if (error == SSL_ERROR_WANT_READ) return;
  if (error == SSL_ERROR_ZERO_RETURN && established_) {
    peer_closed_ = true;
    return;
  }
  turned_away_ = !heard_ && is_refusal_of_certificate(ERR_peek_error());
  failure_ = diagnose(*native_, server_name_);
  if (ticket_) ticket_->reset();
}

bool TlsSession::is_at_rest() const { return outgoing_.empty() && SSL_has_pending(native_.get()) == 0; }

std::string_view TlsSession::protocol() const {
  const unsigned char* name = nullptr;
  unsigned size = 0;
  SSL_get0_alpn_selected(native_.get(), &name, &size);
  return {reinterpret_cast<const char*>(name), size};
}

}  // namespace ballast::net
