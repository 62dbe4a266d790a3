#include "ballast/sidecar/once/credentials.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include <boost/algorithm/string/case_conv.hpp>

#include "ballast/config/address.hpp"
#include "ballast/sidecar/hops/callers.hpp"

namespace ballast::sidecar {
namespace {

// A field that is the same in every try does no harm here, so these err on the side of too many.
constexpr auto secret_words =
    std::to_array<std::string_view>({"auth", "token", "key", "secret", "session", "cookie", "signature",
                                     "password", "credential", "jwt", "assertion", "access"});
constexpr auto identity_words = std::to_array<std::string_view>(
    {"user", "account", "tenant", "customer", "merchant", "org", "client-id", "cert", "identity", "principal",
     "subject", "email", "role", "oidc", "consumer", "caller"});

std::string in_lower_case(std::string_view name) {
  return boost::to_lower_copy(std::string{name}, std::locale::classic());
}

bool has_any(std::string_view name, const auto& words) {
  return std::ranges::any_of(words, [name](std::string_view word) { return name.contains(word); });
}

bool says_who_calls(std::string_view name, const config::Idempotency& rules) {
  if (rules.credentials) {
    return std::ranges::any_of(*rules.credentials,
                               [name](std::string_view one) { return http::same_token(one, name); });
  }
  if (name.starts_with("ballast-") || name.starts_with("sec-") || name.ends_with("idempotency-key") ||
      name.ends_with("user-agent"))
    return false;
  return has_any(name, secret_words) || has_any(name, identity_words);
}

/// Empty if the Host only says which machine was reached.
std::string site_of(const http::Head& request) {
  const std::string host = host_of(request);
  return host == "localhost" || config::canonical_ip(host) ? "" : host;
}

}  // namespace

durable::Digest hash_of_credentials(http::ServerStream& caller, const config::Idempotency& rules,
                                    const durable::Digest& salt) {
  std::vector<std::pair<std::string, std::string_view>> found;
  for (const http::Field& field : caller.request().fields) {
    std::string name = in_lower_case(field.name);
    if (says_who_calls(name, rules)) found.emplace_back(std::move(name), field.value);
  }
  // Only the order of fields with the same name has a meaning.
  std::ranges::stable_sort(found, {}, [](const auto& field) { return std::string_view{field.first}; });
  std::vector<std::string_view> parts{"credentials", salt.view()};
  for (const auto& [name, value] : found) parts.insert(parts.end(), {name, value});
  if (const net::Certificate* certificate = caller.certificate())
    parts.insert(parts.end(), {":certificate", certificate->fingerprint});
  // With nothing else to tell callers apart, two sites on one service must not share replies.
  const std::string site = parts.size() == 2 && !rules.credentials ? site_of(caller.request()) : "";
  if (!site.empty()) parts.emplace_back(site);
  return durable::Digest::of(parts);
}

bool names_a_secret(std::string_view name) { return has_any(in_lower_case(name), secret_words); }

}  // namespace ballast::sidecar
