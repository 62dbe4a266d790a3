#pragma once

#include <memory>

#include <openssl/types.h>

struct ssl_session_st;  // NOLINT(readability-identifier-naming): OpenSSL names it

namespace ballast::net {

struct FreeOpenSsl {
  void operator()(BIO* bio) const;
  void operator()(EVP_PKEY* key) const;
  void operator()(SSL* session) const;
  void operator()(SSL_CTX* context) const;
  void operator()(ssl_session_st* ticket) const;
  void operator()(X509* certificate) const;
  void operator()(X509_STORE* store) const;
};

template <class Native>
using Owned = std::unique_ptr<Native, FreeOpenSsl>;

/// The first error on this thread's queue in words. It empties the queue.
[[nodiscard]] const char* take_openssl_error();

}  // namespace ballast::net
