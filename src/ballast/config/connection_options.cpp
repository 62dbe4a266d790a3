#include "ballast/config/address.hpp"
#include "ballast/config/kinds.hpp"
#include "ballast/config/load.hpp"
#include "ballast/config/locations.hpp"
#include "ballast/config/options.hpp"
#include "ballast/config/probe.hpp"
#include "ballast/config/stages.hpp"

// The keys that say how callers and endpoints are connected to.

namespace ballast::config {
namespace {

auto pem_file() { return scalar("path", parse_file_path); }

bool read_listener_tls(const Field& field, ListenerTls& tls) { return read_stage(field, tls.enabled); }

template <class Owner>
bool read_group(const Field& field, Owner& /*owner*/) {
  return field.expect_mapping();
}

/// Networks, and names in client certificates.
template <class Owner>
bool read_trust(const Field& field, Owner& owner) {
  owner.trust.emplace();
  bool whole = true;
  for (const Field& item : field.items()) {
    if (is_certificate_name(trimmed(item.node->text))) {
      whole &= scalar("name", parse_name).read(item, owner.trusted_names.emplace_back());
    } else {
      whole &= scalar("network", parse_network).read(item, owner.trust->emplace_back());
    }
  }
  return whole;
}

Table<ListenerTls> listener_tls_keys(Place place) {
  using S = ListenerTls;
  const auto need = one_of<bool>({{"required", true}, {"optional", false}});
  return {
      place,
      {
          {"tls", stage(read_listener_tls), "Has the listener speak TLS."},
          {"tls.certificate", pem_file(), &S::certificate,
           "Its certificate, followed by the rest of the chain."},
          {"tls.key", pem_file(), &S::key, "The certificate's private key."},
          {"tls.client_ca", pem_file(), &S::client_ca, "The authorities whose client certificates count."},
          {"tls.client_certificates", need, &S::requires_client_certificate, "Whether a caller needs one."},
      }};
}

template <class S>
Table<S> listener_keys(Place place) {
  return Table<S>{
      place,
      {
          {"listen", scalar("address", parse_listener), &S::listen, "Where callers connect."},
          {"trust", compound("networks", read_trust<S>), "The callers whose claims are believed."},
      }}
      .with(&S::tls, listener_tls_keys(place));
}

Table<EndpointTls> endpoint_tls_keys() {
  using S = EndpointTls;
  return {
      Place::dependency,
      {
          {"endpoint_tls", compound("group", read_group<S>), "How https:// endpoints are connected to."},
          {"endpoint_tls.ca", pem_file(), &S::ca, "The authorities to trust, in place of the system's."},
          {"endpoint_tls.certificate", pem_file(), &S::certificate, "A client certificate to present."},
          {"endpoint_tls.key", pem_file(), &S::key, "Its private key."},
          {"endpoint_tls.server_name", scalar("host", parse_host_name), &S::server_name,
           "The name to ask for and verify."},
          {"endpoint_tls.verify", on_or_off(), &S::verify, "Whether the endpoint's certificate is checked."},
      }};
}

Parsed<HostField> parse_host_field(std::string_view text) {
  if (text == "keep") return HostField{.rule = HostField::Rule::keep};
  if (text == "endpoint") return HostField{.rule = HostField::Rule::endpoint};
  if (!parse_address(text) && !parse_host_name(text))
    return std::unexpected{"write `keep`, `endpoint`, or a host with or without its port"};
  return HostField{.rule = HostField::Rule::name, .name = std::string{text}};
}

Parsed<std::string> parse_host_pattern(std::string_view text) {
  const bool wildcard = text.starts_with("*.");
  auto host = parse_host_name(text.substr(wildcard ? 2 : 0));
  if (!host)
    return std::unexpected{"write a host without a port, as in api.example.com or \"*.example.com\""};
  return (wildcard ? "*." : "") + *host;
}

Parsed<std::string> parse_prefix(std::string_view text) {
  if (!text.starts_with('/') || !is_word(text, "/-._~!$&'()+,=:@") || text.contains("//") ||
      text.contains("/./") || text.contains("/..") || text.ends_with("/.")) {
    return std::unexpected{"write the start of a path in plain ASCII and without `*`, as in /orders"};
  }
  return std::string{text.substr(0, text.find_last_not_of('/') + 1)};
}

bool read_gateway_route(const Field& field, GatewayRoute& route) {
  Lines lines;
  if (!options().gateway_route.read(field, route, lines)) return false;
  if (!lines.contains("dependency"))
    field.refuse("has an item without `dependency`; name the one that gets its requests");
  route.line = field.line;
  return !route.dependency.empty();
}

}  // namespace

Table<Dependency> connection_keys() {
  using S = Dependency;
  const auto protocol = one_of<Protocol>({{"http1", Protocol::http1}, {"http2", Protocol::http2}});
  auto host = scalar("host", parse_host_field);
  host.shape.words = {"keep", "endpoint"};
  const auto check = or_off(compound("health check", read_health_check), std::optional<Probe>{});
  return listener_keys<S>(Place::dependency)
      .plus({Place::dependency,
             {
                 {"protocol", protocol, &S::protocol, "What is spoken to the endpoints."},
                 {"host", host, &S::host, "The Host that the endpoints are sent."},
                 {"health_check", check, &S::health_check, "Asks each endpoint whether it is well."},
                 {"max_connection_age", positive_duration(), &S::max_connection_age,
                  "When connections retire."},
             }})
      .with(&S::endpoint_tls, endpoint_tls_keys());
}

Table<Gateway> gateway_keys() {
  const auto routes = list_of("gateway routes", compound("gateway route", read_gateway_route));
  return listener_keys<Gateway>(Place::gateway)
      .plus(
          {Place::gateway, {{"routes", routes, &Gateway::routes, "Which dependency gets which requests."}}});
}

Table<GatewayRoute> gateway_route_keys() {
  using S = GatewayRoute;
  return {
      Place::gateway_route,
      {
          {"host", scalar("host", parse_host_pattern), &S::host, "The Host of the requests; by default any."},
          {"prefix", scalar("path", parse_prefix), &S::prefix, "How their paths start; by default anyhow."},
          {"strip_prefix", on_or_off(), &S::strip_prefix, "Whether the prefix is taken off."},
          {"dependency", scalar("name", parse_name), &S::dependency, "Where they go."},
      }};
}

Table<Drain> drain_keys() {
  return {Place::file,
          {
              {"drain", compound("group", read_group<Drain>), "What follows SIGTERM."},
              {"drain.delay", duration(), &Drain::delay, "How long requests are still accepted."},
              {"drain.limit", duration(), &Drain::limit, "How long they then have to finish."},
          }};
}

}  // namespace ballast::config
