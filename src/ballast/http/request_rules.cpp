#include "ballast/http/request_rules.hpp"

#include <algorithm>
#include <array>

namespace ballast::http {
namespace {

bool is_authority(std::string_view text) {
  static constexpr auto allowed = [] {
    std::array<bool, 256> table{};
    for (const char letter : std::string_view{"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                              "0123456789-._~%!$&'()*+;=:[]"}) {
      table.at(static_cast<unsigned char>(letter)) = true;
    }
    return table;
  }();
  return std::ranges::all_of(text, [](char letter) { return allowed[static_cast<unsigned char>(letter)]; });
}

bool split_absolute_target(Head& request, std::string& spare) {
  const std::size_t scheme_end = request.target.find("://");
  const std::string_view scheme = request.target.substr(0, scheme_end);
  if (scheme_end == std::string_view::npos || !(same_token(scheme, "http") || same_token(scheme, "https"))) {
    return false;
  }
  const std::string_view rest = request.target.substr(scheme_end + 3);
  const std::string_view authority = rest.substr(0, rest.find_first_of("/?"));
  request.target = rest.substr(authority.size());
  if (!request.target.starts_with('/')) request.target = spare.assign(1, '/').append(request.target);
  request.remove(Known::host);
  request.fields.insert(request.fields.begin(), {.name = "Host", .value = authority, .known = Known::host});
  return !authority.empty() && is_authority(authority);
}

}  // namespace

std::optional<Rejection> vet(Head& request, std::string& spare) {
  std::size_t hosts = 0;
  for (const Field& field : request.fields) {
    if (field.known != Known::host) continue;
    if (++hosts > 1 || !is_authority(field.value))
      return Rejection{.why = "The Host field is repeated or not valid."};
  }
  if (hosts == 0 && !request.is_http10) return Rejection{.why = "The request has no Host field."};
  if (request.method == "CONNECT") return Rejection{.status = 501, .why = "CONNECT is not supported."};

  // Servers disagree on where such a path ends, so a route could match another request than the one that
  // runs.
  if (request.target.contains('#')) return Rejection{.why = "The target has a fragment."};
  const bool plain =
      request.target.starts_with('/') || (request.target == "*" && request.method == "OPTIONS");
  if (!plain && !split_absolute_target(request, spare)) return Rejection{.why = "The target is not valid."};
  return std::nullopt;
}

}  // namespace ballast::http
