#include "ballast/net/tls/certificate.hpp"

#include <array>

#include <openssl/ssl.h>
#include <openssl/x509v3.h>

namespace ballast::net {
namespace {

void add_name(std::vector<std::string>& names, const ASN1_STRING* name) {
  unsigned char* text = nullptr;
  const int size = ASN1_STRING_to_UTF8(&text, name);
  if (size > 0) names.emplace_back(text, text + size);
  OPENSSL_free(text);
}

std::vector<std::string> names_in(const X509& certificate) {
  std::vector<std::string> names;
  auto* list =
      static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(&certificate, NID_subject_alt_name, nullptr, nullptr));
  for (int place = 0; place < sk_GENERAL_NAME_num(list); ++place) {
    int kind = 0;
    const void* name = GENERAL_NAME_get0_value(sk_GENERAL_NAME_value(list, place), &kind);
    if (kind == GEN_DNS || kind == GEN_URI) add_name(names, static_cast<const ASN1_STRING*>(name));
  }
  GENERAL_NAMES_free(list);

  const X509_NAME* subject = X509_get_subject_name(&certificate);
  const int place = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
  if (names.empty() && place >= 0) {
    add_name(names, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, place)));
  }
  return names;
}

std::string fingerprint_of(const X509& certificate) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  X509_digest(&certificate, EVP_sha256(), digest.data(), nullptr);
  std::array<char, (2 * SHA256_DIGEST_LENGTH) + 1> text{};
  OPENSSL_buf2hexstr_ex(text.data(), text.size(), nullptr, digest.data(), digest.size(), '\0');
  return text.data();
}

}  // namespace

Certificate Certificate::of(const X509& native) {
  return {.names = names_in(native), .fingerprint = fingerprint_of(native)};
}

bool has_expired(const X509& certificate) {
  return X509_cmp_current_time(X509_get0_notAfter(&certificate)) <= 0;
}

bool is_premature(const X509& certificate) {
  constexpr std::time_t tolerated_skew = 300;
  std::time_t soon = std::time(nullptr) + tolerated_skew;
  return X509_cmp_time(X509_get0_notBefore(&certificate), &soon) > 0;
}

bool may_resume(SSL_SESSION& ticket) {
  const X509* peer = SSL_SESSION_get0_peer(&ticket);
  return peer == nullptr || !has_expired(*peer);
}

}  // namespace ballast::net
