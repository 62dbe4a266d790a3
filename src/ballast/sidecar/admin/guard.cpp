#include "ballast/sidecar/admin/guard.hpp"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include <boost/algorithm/string/trim.hpp>

#include "ballast/config/load.hpp"
#include "ballast/config/text.hpp"

namespace ballast::sidecar::admin {
namespace {

bool listens_on_loopback(const net::Descriptor& socket) { return net::is_loopback(net::local_ip_of(socket)); }

/// The time that it takes depends only on the length of `offered`. `secret` is not empty.
bool is_same_secret(std::string_view offered, std::string_view secret) {
  volatile std::size_t difference = offered.size() ^ secret.size();
  for (std::size_t i = 0; i < offered.size(); ++i) {
    difference = difference | static_cast<unsigned char>(offered[i] ^ secret[i % secret.size()]);
  }
  return difference == 0;
}

bool bears_token(const http::Head& request, std::string_view token) {
  std::string_view credentials = request.value_of("Authorization");
  return http::same_token(pop_member(credentials, ' '), "Bearer") &&
         is_same_secret(trimmed(credentials), token);
}

/// A browser sets these fields itself, and no page can change them.
bool is_from_another_origin(const http::Head& request) {
  const std::string host{request.value_of("Host")};
  return std::ranges::any_of(request.fields, [&](const http::Field& field) {
    if (http::same_token(field.name, "Sec-Fetch-Site")) return field.value != "same-origin";
    return http::same_token(field.name, "Origin") && !http::same_token(field.value, "http://" + host) &&
           !http::same_token(field.value, "https://" + host);
  });
}

/// A page can send this type to another origin only after a preflight, which is never granted.
bool has_json(const http::Head& request) {
  std::string_view type = request.value_of("Content-Type");
  return http::same_token(pop_member(type, ';'), "application/json");
}

}  // namespace

std::string token_from_environment() {
  const std::string name{token_variable};
  const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): nothing sets any
  // A secret that was saved in a file usually ends in a line break.
  std::string token = boost::algorithm::trim_copy(std::string{value != nullptr ? value : ""});
  if (!std::ranges::all_of(token, [](char letter) { return letter > ' ' && letter <= '~'; })) {
    throw std::runtime_error{name + " may hold only ASCII letters, digits and punctuation, with no spaces"};
  }
  return token;
}

Guard::Guard(std::span<const net::Descriptor> sockets, std::string host, std::string token)
    : exposed_{!std::ranges::all_of(sockets, listens_on_loopback)},
      host_{std::move(host)},
      token_{std::move(token)} {}

/// Whoever owns any other name can point it at loopback, and their page then counts as of our origin.
bool Guard::is_our_name(std::string_view authority) const {
  if (authority.empty()) return true;  // no browser leaves it out
  const auto address = config::parse_address("http://" + std::string{authority});
  if (!address) return false;
  const std::string& host = address->host;
  const bool is_ip = host.contains(':') || host.find_first_not_of("0123456789.") == std::string::npos;
  return is_ip || host == "localhost" || host == host_;
}

std::optional<http::Rejection> Guard::vet_reading(const http::Head& request) const {
  if (exposed_ || !token_.empty() || is_our_name(request.value_of("Host"))) return std::nullopt;
  return {{.status = 403,
           .why = "this port does not go by that Host; use its IP address or localhost, or give the sidecar "
                  "a BALLAST_ADMIN_TOKEN"}};
}

std::optional<http::Rejection> Guard::vet_change(const http::Head& request) const {
  if (is_from_another_origin(request)) {
    return {{.status = 403, .why = "a page from another origin may change nothing"}};
  }
  if (refuses_all_changes()) {
    return {{.status = 403,
             .why = "other hosts can reach this port, so it changes nothing unless the sidecar is started "
                    "with BALLAST_ADMIN_TOKEN set"}};
  }
  if (!token_.empty() && !bears_token(request, token_)) {
    return {{.status = 401,
             .why =
                 "the token is missing or wrong; set BALLAST_ADMIN_TOKEN as it is for the sidecar, or send "
                 "it as `Authorization: Bearer TOKEN`"}};
  }
  if (!has_json(request)) return {{.status = 415, .why = "an order needs `Content-Type: application/json`"}};
  return vet_reading(request);
}

}  // namespace ballast::sidecar::admin
