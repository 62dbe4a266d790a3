#include "ballast/net/tls/openssl.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

namespace ballast::net {

void FreeOpenSsl::operator()(BIO* bio) const { BIO_free(bio); }
void FreeOpenSsl::operator()(EVP_PKEY* key) const { EVP_PKEY_free(key); }
void FreeOpenSsl::operator()(SSL* session) const { SSL_free(session); }
void FreeOpenSsl::operator()(SSL_CTX* context) const { SSL_CTX_free(context); }
void FreeOpenSsl::operator()(SSL_SESSION* ticket) const { SSL_SESSION_free(ticket); }
void FreeOpenSsl::operator()(X509* certificate) const { X509_free(certificate); }
void FreeOpenSsl::operator()(X509_STORE* store) const { X509_STORE_free(store); }

const char* take_openssl_error() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "unknown error";
}

}  // namespace ballast::net
