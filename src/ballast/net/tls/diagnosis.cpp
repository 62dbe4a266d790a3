#include "ballast/net/tls/diagnosis.hpp"

#include <algorithm>
#include <string>

#include <openssl/err.h>
#include <openssl/ssl.h>

namespace ballast::net {
namespace {

int reason_in(unsigned long error) { return ERR_GET_LIB(error) == ERR_LIB_SSL ? ERR_GET_REASON(error) : 0; }

/// The number of the alert that the peer sent, or a negative one.
int alert_in(unsigned long error) {
  const int alert = reason_in(error) - SSL_AD_REASON_OFFSET;
  return alert <= UINT8_MAX ? alert : -1;
}

std::string quotable(std::string_view name) {
  std::string text{name};
  const auto needs_escape = [](char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; };
  std::ranges::replace_if(text, needs_escape, '?');
  return text;
}

std::string fault_of_certificate(long verdict, std::string_view server_name) {
  switch (verdict) {
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH: return "is not for the name " + quotable(server_name);
    case X509_V_ERR_CERT_HAS_EXPIRED: return "has expired";
    case X509_V_ERR_CERT_NOT_YET_VALID: return "is not valid yet";
    case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT: return "is self-signed, and not from a trusted CA";
    case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
    case X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE: return "is not from a trusted CA, or lacks its chain";
    default: return std::string{"is not acceptable: "} + X509_verify_cert_error_string(verdict);
  }
}

}  // namespace

Failure diagnose(const SSL& session, std::string_view server_name) {
  using enum Failure::Kind;
  const std::string peer = SSL_is_server(&session) == 1 ? "the client" : "the server";
  const unsigned long error = ERR_peek_error();
  const int last_reason = reason_in(ERR_peek_last_error());
  const std::string words = take_openssl_error();

  if (const int alert = alert_in(error); alert >= 0) {
    if (alert == SSL_AD_CERTIFICATE_REQUIRED) {
      return {.kind = tls_alert, .why = peer + " requires a client certificate"};
    }
    const char* what = is_refusal_of_certificate(error) ? " refused our certificate: " : " sent the alert: ";
    return {.kind = tls_alert, .why = peer + what + SSL_alert_desc_string_long(alert)};
  }
  switch (last_reason) {
    case SSL_R_CERTIFICATE_VERIFY_FAILED:
      return {.kind = tls_certificate,
              .why = peer + "'s certificate " +
                     fault_of_certificate(SSL_get_verify_result(&session), server_name)};
    case SSL_R_PEER_DID_NOT_RETURN_A_CERTIFICATE:
      return {.kind = tls_certificate, .why = peer + " sent no certificate"};
    case SSL_R_UNSUPPORTED_PROTOCOL:
      return {.kind = tls_protocol, .why = peer + " speaks only TLS older than 1.2"};
    default: break;
  }
  const int reason = reason_in(error);
  if (reason == SSL_R_HTTP_REQUEST || reason == SSL_R_WRONG_VERSION_NUMBER) {
    return {.kind = tls_protocol, .why = peer + " does not speak TLS"};
  }
  return {.kind = tls_protocol, .why = "OpenSSL reports: " + quotable(words)};
}

bool is_refusal_of_certificate(unsigned long error) {
  switch (alert_in(error)) {
    case SSL_AD_BAD_CERTIFICATE:
    case SSL_AD_UNSUPPORTED_CERTIFICATE:
    case SSL_AD_CERTIFICATE_REVOKED:
    case SSL_AD_CERTIFICATE_EXPIRED:
    case SSL_AD_CERTIFICATE_UNKNOWN:
    case SSL_AD_UNKNOWN_CA:
    case SSL_AD_CERTIFICATE_REQUIRED: return true;
    default: return false;
  }
}

}  // namespace ballast::net
