#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "ballast/config/model.hpp"
#include "ballast/http/stream.hpp"

// Who a request is from, and whether it may be believed.

namespace ballast::sidecar {

inline constexpr std::string_view forwarded_for_field = "X-Forwarded-For";

using Networks = std::optional<std::vector<config::Network>>;

[[nodiscard]] inline bool is_within(const net::Ip& address, const Networks& networks) {
  return networks &&
         std::ranges::any_of(*networks, [&](const config::Network& one) { return one.contains(address); });
}

/// Whether the caller's certificate has one of these names.
[[nodiscard]] bool is_certified_as(const http::ServerStream& caller, const std::vector<std::string>& names);

/// Whether the `trust` of a dependency or a gateway names the caller.
[[nodiscard]] bool is_among_trusted(http::ServerStream& caller, const auto& listener) {
  return is_within(caller.peer(), listener.trust) ||
         (!listener.trusted_names.empty() && is_certified_as(caller, listener.trusted_names));
}

/// The request's Host in lower case, without its port.
[[nodiscard]] std::string host_of(const http::Head& request);

/// Whether it is one of the fields in which a proxy says whom it forwards for.
[[nodiscard]] bool tells_of_the_client(const http::Field& field);

/// Of a trusted caller: the last address in its X-Forwarded-For that is not one of `proxies`. Those before it
/// are only what that client says.
[[nodiscard]] net::Ip forwarded_client(http::ServerStream& caller, const Networks& proxies);

}  // namespace ballast::sidecar
