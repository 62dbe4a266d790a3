#include "ballast/net/tls/context.hpp"

#include <algorithm>
#include <utility>

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

namespace ballast::net {
namespace {

const unsigned char* octets(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

Owned<SSL_CTX> make_context(const SSL_METHOD* role) {
  Owned<SSL_CTX> owned{SSL_CTX_new(role)};
  SSL_CTX* context = owned.get();
  if (context == nullptr) throw TlsError{std::string{"OpenSSL cannot start: "} + take_openssl_error()};
  // The system's configuration may ask for more.
  if (SSL_CTX_get_min_proto_version(context) < TLS1_2_VERSION) {
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  }
  SSL_CTX_set_ciphersuites(context,
                           "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256");
  SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM+AES128:ECDHE+AESGCM:ECDHE+CHACHA20");
  SSL_CTX_set_options(context,
                      SSL_OP_NO_RENEGOTIATION | SSL_OP_CIPHER_SERVER_PREFERENCE | SSL_OP_PRIORITIZE_CHACHA);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_NO_AUTO_CHAIN);
  return owned;
}

/// The certificate that goes with the key may stand anywhere in its file. The others are its chain.
void present(SSL_CTX* context, const PemFile& certificate, const PemFile& key_file) {
  const std::vector<Owned<X509>> chain = certificate.certificates();
  const Owned<EVP_PKEY> key = key_file.key();
  const auto own = std::ranges::find_if(
      chain, [&](const Owned<X509>& link) { return X509_check_private_key(link.get(), key.get()) == 1; });
  ERR_clear_error();
  if (own == chain.end()) key_file.refuse("does not belong to " + certificate.title());
  if (has_expired(**own)) certificate.refuse("has expired");
  if (is_premature(**own)) certificate.refuse("is not valid yet");

  bool taken =
      SSL_CTX_use_certificate(context, own->get()) == 1 && SSL_CTX_use_PrivateKey(context, key.get()) == 1;
  for (const Owned<X509>& link : chain) {
    taken = taken && (link == *own || SSL_CTX_add1_chain_cert(context, link.get()) == 1);
  }
  if (!taken) certificate.refuse(std::string{"cannot be used: "} + take_openssl_error());
}

/// Each is trusted in its own right, be it a root or not.
void trust(SSL_CTX* context, const std::vector<Owned<X509>>& authorities) {
  X509_STORE* store = SSL_CTX_get_cert_store(context);
  for (const Owned<X509>& authority : authorities) X509_STORE_add_cert(store, authority.get());
  X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
}

/// Reading them takes long, so it is done once.
X509_STORE* system_authorities() {
  static const Owned<X509_STORE> store = [] {
    Owned<X509_STORE> made{X509_STORE_new()};
    X509_STORE_set_default_paths(made.get());
    return made;
  }();
  return store.get();
}

/// ALPN gives each name after a byte that holds its length.
std::string alpn_entry(std::string_view protocol) {
  return static_cast<char>(protocol.size()) + std::string{protocol};
}

int choose_protocol(SSL* /*session*/, const unsigned char** chosen, unsigned char* chosen_size,
                    const unsigned char* offered, unsigned offered_size, void* protocols) {
  const auto& ours = *static_cast<const std::vector<std::string>*>(protocols);
  for (const std::string& protocol : ours) {
    for (unsigned at = 0; at < offered_size; at += 1U + offered[at]) {  // OpenSSL has checked the lengths
      if (std::string_view{reinterpret_cast<const char*>(offered + at + 1), offered[at]} != protocol)
        continue;
      *chosen = offered + at + 1;
      *chosen_size = offered[at];
      return SSL_TLSEXT_ERR_OK;
    }
  }
  return ours.empty() ? SSL_TLSEXT_ERR_NOACK : SSL_TLSEXT_ERR_ALERT_FATAL;
}

SSL_TICKET_RETURN judge_ticket(SSL* /*session*/, SSL_SESSION* ticket, const unsigned char* /*key_name*/,
                               std::size_t /*key_name_size*/, SSL_TICKET_STATUS status, void* /*user*/) {
  const bool is_ours = status == SSL_TICKET_SUCCESS || status == SSL_TICKET_SUCCESS_RENEW;
  return is_ours && may_resume(*ticket) ? SSL_TICKET_RETURN_USE_RENEW : SSL_TICKET_RETURN_IGNORE_RENEW;
}

}  // namespace

TlsServer::TlsServer(Options options)
    : options_{std::move(options)},
      client_ca_{"client CA file", options_.client_ca},
      context_{make_context(TLS_server_method())} {
  SSL_CTX* context = context_.get();
  const PemFile certificate{"certificate file", options_.certificate};
  present(context, certificate, {"key file", options_.key});
  if (client_ca_) {
    const std::vector<Owned<X509>> authorities = client_ca_.certificates();
    trust(context, authorities);
    for (const Owned<X509>& authority : authorities) SSL_CTX_add_client_CA(context, authority.get());
    const int insistence = options_.requires_certificate ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0;
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | insistence, nullptr);
  }
  SSL_CTX_set_alpn_select_cb(context, &choose_protocol, &options_.protocols);

  // Clients keep the sessions, in tickets that only this context can open: threads share no cache, and new
  // files void every old session.
  constexpr std::string_view realm = "ballast";
  SSL_CTX_set_session_id_context(context, octets(realm), realm.size());
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 1);
  SSL_CTX_set_session_ticket_cb(context, nullptr, &judge_ticket, nullptr);
}

std::unique_ptr<TlsSession> TlsServer::open_session() const {
  Owned<SSL> native{SSL_new(context_.get())};
  if (!native) throw std::bad_alloc{};
  SSL_set_accept_state(native.get());
  return std::make_unique<TlsSession>(std::move(native));
}

void TlsServer::report(const Ip& client, std::string_view why) const {
  if (options_.on_failure) options_.on_failure(client, why);
}

TlsClient::TlsClient(const Options& options)
    : ca_{"CA file", options.ca},
      certificate_{"certificate file", options.certificate},
      key_{"key file", options.key},
      server_name_{options.server_name},
      verify_{options.verify},
      context_{make_context(TLS_client_method())} {
  SSL_CTX* context = context_.get();
  if (certificate_) present(context, certificate_, key_);
  if (ca_) {
    trust(context, ca_.certificates());
  } else if (verify_) {
    SSL_CTX_set1_cert_store(context, system_authorities());
  }
  SSL_CTX_set_verify(context, verify_ ? SSL_VERIFY_PEER : SSL_VERIFY_NONE, nullptr);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_CLIENT | SSL_SESS_CACHE_NO_INTERNAL);
  SSL_CTX_sess_set_new_cb(context, &TlsSession::keep_ticket);
}

std::unique_ptr<TlsSession> TlsClient::open_session(const std::string& host, std::string_view protocol,
                                                    std::shared_ptr<TlsTicket> ticket) const {
  Owned<SSL> owned{SSL_new(context_.get())};
  SSL* native = owned.get();
  if (native == nullptr) throw std::bad_alloc{};
  SSL_set_connect_state(native);

  std::string name = server_name_.empty() ? host : server_name_;
  if (name.ends_with('.')) name.pop_back();  // certificates and SNI leave the root out
  if (name.empty()) name = "localhost";      // an empty name would match every certificate
  X509_VERIFY_PARAM* expected = SSL_get0_param(native);
  if (X509_VERIFY_PARAM_set1_ip_asc(expected, name.c_str()) != 1) {
    X509_VERIFY_PARAM_set_hostflags(expected, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    if (X509_VERIFY_PARAM_set1_host(expected, name.c_str(), 0) != 1) throw std::bad_alloc{};
    SSL_ctrl(native, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, name.data());
  }
  if (!protocol.empty()) {
    const std::string offer = alpn_entry(protocol);
    SSL_set_alpn_protos(native, octets(offer), static_cast<unsigned>(offer.size()));
  }
  return std::make_unique<TlsSession>(std::move(owned), std::move(name), std::move(ticket));
}

bool TlsClient::operator==(const TlsClient& other) const {
  return ca_ == other.ca_ && certificate_ == other.certificate_ && key_ == other.key_ &&
         server_name_ == other.server_name_ && verify_ == other.verify_;
}

}  // namespace ballast::net
