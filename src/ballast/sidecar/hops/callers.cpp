#include "ballast/sidecar/hops/callers.hpp"

#include <ranges>

#include "ballast/config/address.hpp"

namespace ballast::sidecar {
namespace {

/// Some proxies add the port.
std::optional<net::Ip> ip_in(std::string_view entry) {
  if (entry.starts_with('[')) entry = entry.substr(1, entry.find(']') - 1);
  if (std::ranges::count(entry, ':') == 1) entry = entry.substr(0, entry.find(':'));
  const auto network = config::parse_network(entry);
  return network && !entry.contains('/') ? std::optional{network->bytes} : std::nullopt;
}

}  // namespace

std::string host_of(const http::Head& request) {
  std::string_view host = request.value_of(http::Known::host);
  if (host.starts_with('[')) return config::lower_case(host.substr(1, host.find(']') - 1));
  host = host.substr(0, host.find(':'));
  return config::lower_case(host.substr(0, host.find_last_not_of('.') + 1));
}

bool is_certified_as(const http::ServerStream& caller, const std::vector<std::string>& names) {
  const net::Certificate* certificate = caller.certificate();
  const auto same_name = [](std::string_view one, std::string_view other) {
    return one.contains(':') ? one == other : http::same_token(one, other);  // case counts in a URI
  };
  return certificate != nullptr &&
         std::ranges::find_first_of(names, certificate->names, same_name) != names.end();
}

/// Servers that turn names into variables read an underscore as a dash.
bool tells_of_the_client(const http::Field& field) {
  std::string name = config::lower_case(field.name);
  std::ranges::replace(name, '_', '-');
  return name.starts_with("x-forwarded-") || name == "forwarded" || name == "x-real-ip";
}

net::Ip forwarded_client(http::ServerStream& caller, const Networks& proxies) {
  std::vector<std::string_view> chain;
  for (const http::Field& field : caller.request().fields) {
    if (!http::same_token(field.name, forwarded_for_field)) continue;
    for (std::string_view list = field.value; !list.empty();) chain.push_back(pop_member(list));
  }
  net::Ip client = caller.peer();
  for (const std::string_view entry : chain | std::views::reverse) {
    const std::optional<net::Ip> before = ip_in(entry);
    if (!before) break;
    client = *before;
    if (!is_within(client, proxies)) break;
  }
  return client;
}

}  // namespace ballast::sidecar
