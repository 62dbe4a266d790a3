#include "ballast/sidecar/gateway.hpp"

#include <algorithm>

#include "ballast/config/text.hpp"
#include "ballast/sidecar/hops/callers.hpp"
#include "ballast/sidecar/path.hpp"
#include "ballast/sidecar/queue/receipt.hpp"

namespace ballast::sidecar {
namespace {

constexpr Problem no_route{.status = 404,
                           .reason = "no-route",
                           .proxy_error = "destination_not_found",
                           .detail = "No route of the gateway takes this host and path."};

/// Keeps the texts that the rewritten request views.
struct Routed final : http::Handler {
  std::optional<Instant> advance(Instant now) override { return call->advance(now); }

  std::string forwarded_for;
  std::string target;
  std::unique_ptr<http::Handler> call;
};

const config::GatewayRoute* route_for(const config::Gateway& gateway, std::string_view host,
                                      std::string_view path) {
  const auto found =
      std::ranges::find_if(gateway.routes, [&](const auto& route) { return route.takes(host, path); });
  return found != gateway.routes.end() ? &*found : nullptr;
}

/// Some servers also take a backslash for a slash, and `..;x` for `..`.
bool climbs(std::string_view path) {
  std::string decoded = percent_decoded(path);
  std::ranges::replace(decoded, '\\', '/');
  return decoded.contains("/../") || decoded.contains("/..;") || decoded.ends_with("/..");
}

void vouch(const config::Gateway& gateway, http::ServerStream& caller, std::string& forwarded_for) {
  http::Head& request = caller.request();
  const bool trusted = is_among_trusted(caller, gateway);
  request.origin = {.address = trusted ? forwarded_client(caller, gateway.trust) : caller.peer(),
                    .trusted = trusted};
  if (!trusted) std::erase_if(request.fields, tells_of_the_client);

  std::erase_if(request.fields, [&](const http::Field& field) {
    const bool is_chain = http::same_token(field.name, forwarded_for_field);
    if (is_chain) forwarded_for.append(field.value).append(", ");
    return is_chain;
  });
  forwarded_for += net::to_string(caller.peer());
  request.fields.push_back({.name = forwarded_for_field, .value = forwarded_for});
  const auto add_unless_told = [&](std::string_view name, std::string_view value) {
    if (!value.empty() && request.value_of(name).empty())
      request.fields.push_back({.name = name, .value = value});
  };
  add_unless_told("X-Forwarded-Proto", gateway.tls.enabled ? "https" : "http");
  add_unless_told("X-Forwarded-Host", request.value_of(http::Known::host));
}

}  // namespace

std::unique_ptr<http::Handler> serve_at_gateway(Shift& shift, http::ServerStream& caller) {
  const config::Gateway& gateway = *shift.generation().file().gateway;
  http::Head& request = caller.request();
  const std::string host = host_of(request);
  const std::string_view path = request.path();
  // The Location of a queued request has no prefix.
  if (Proxy& any = shift.proxy(0); asks_for_entry(request, any)) return serve_entry(any, caller);
  const config::GatewayRoute* const route = route_for(gateway, host, path);
  // A prefix may be all that keeps callers from the rest of a service.
  const bool is_clear = (is_plain_path(path) || route == route_for(gateway, host, resolved_path(path))) &&
                        (route == nullptr || route->prefix.empty() || !climbs(path));
  if (route == nullptr || !is_clear) {
    refuse(caller, is_clear ? no_route : unclear_path, shift.proxy(0).journal(), "gateway");
    return nullptr;
  }

  auto routed = std::make_unique<Routed>();
  vouch(gateway, caller, routed->forwarded_for);
  const std::string_view rest = request.target.substr(route->prefix.size());
  if (!route->prefix.empty() && (route->strip_prefix || rest.starts_with("/.ballast/"))) {
    request.target = routed->target.assign(rest.starts_with('/') ? "" : "/").append(rest);
  }
  routed->call = shift.proxy(route->dependency)->serve(caller);
  return routed->call ? std::move(routed) : nullptr;
}

}  // namespace ballast::sidecar
