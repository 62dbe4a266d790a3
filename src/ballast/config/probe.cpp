#include "ballast/config/probe.hpp"

#include <algorithm>

#include "ballast/config/address.hpp"
#include "ballast/config/http.hpp"
#include "ballast/config/kinds.hpp"
#include "ballast/config/options.hpp"
#include "ballast/config/values.hpp"

namespace ballast::config {
namespace {

using Way = Probe::Way;

Parsed<std::string> parse_probe_path(std::string_view text) {
  if (!text.starts_with('/') || !is_word(text, "/-._~!$&'()*+,;=:@?%[]"))
    return std::unexpected{"write a path as it is sent, in plain ASCII, as in /ready"};
  return std::string{text};
}

Parsed<std::string> parse_grpc_service(std::string_view text) {
  if (text.size() > Probe::longest_service || !(text.empty() || is_word(text, "._-/")))
    return std::unexpected{"write the name of a gRPC service, as in shop.Inventory"};
  return std::string{text};
}

/// Sets the address, and returns what follows it from the slash on. A socket's path ends at a colon.
Parsed<std::string_view> take_probe_address(std::string_view text, Probe& probe) {
  const bool is_socket = lower_case(text).starts_with("unix:");
  const std::size_t scheme = text.find("://");
  const std::size_t host = scheme < text.find('/') ? scheme + 3 : 0;
  const std::size_t end =
      std::min(is_socket ? text.find(":/", text.find(':') + 1) : text.find('/', host), text.size());
  if (end == 0) return std::unexpected{"start with the address, as in 127.0.0.1:3000"};
  auto address = parse_endpoint(text.substr(0, end));
  if (!address) return std::unexpected{address.error()};
  probe.address = std::move(*address);
  return text.substr(is_socket && end < text.size() ? end + 1 : end);
}

/// A key that chooses `way`. `apply` stores its text, and gives an error if it cannot.
template <class Apply>
Kind<Probe> way_key(std::string_view shape, Way way, Apply apply) {
  return {{.name = shape}, [=](const Field& field, Probe& probe) {
            probe.way = way;
            return field.expect_scalar() &&
                   field.accept(apply(trimmed(field.node->text), probe), field.node->text);
          }};
}

Parsed<std::string> store_in(std::string& member, Parsed<std::string> parsed) {
  if (parsed) member = *parsed;
  return parsed;
}

Parsed<std::string> apply_url(std::string_view text, Probe& probe) {
  if (text.starts_with('/')) return std::unexpected{"write a whole URL, as in http://127.0.0.1:3000/ready"};
  const auto rest = take_probe_address(text, probe);
  if (!rest) return std::unexpected{rest.error()};
  return store_in(probe.path, parse_probe_path(rest->empty() ? "/" : *rest));
}

Parsed<std::string_view> apply_tcp_address(std::string_view text, Probe& probe) {
  auto rest = take_probe_address(text, probe);
  if (rest && !rest->empty()) return std::unexpected{"write only host:port; `http` is what takes a path"};
  return rest;
}

Parsed<std::string> apply_grpc_address(std::string_view text, Probe& probe) {
  const auto rest = take_probe_address(text, probe);
  if (!rest) return std::unexpected{rest.error()};
  return store_in(probe.service, parse_grpc_service(rest->substr(rest->empty() ? 0 : 1)));
}

Parsed<std::string> apply_path(std::string_view text, Probe& probe) {
  if (text.contains("://"))
    return std::unexpected{"each endpoint is asked, so write only the path, as in /ready"};
  return store_in(probe.path, parse_probe_path(text));
}

Parsed<bool> apply_true(std::string_view text, Probe& /*probe*/) {
  if (parse_switch(text).value_or(false)) return true;
  return std::unexpected{"write `true`, or remove it; to check another port, add `port`"};
}

Parsed<std::string> apply_service(std::string_view text, Probe& probe) {
  const auto switched = parse_switch(text);
  if (switched && !*switched) return std::unexpected{"write `true` or the name of a service, or remove it"};
  return store_in(probe.service, parse_grpc_service(switched ? "" : text));
}

bool read_probe_port(const Field& field, Probe& probe) {
  std::uint32_t port = 0;
  const auto is_port = [](std::uint32_t number) { return number >= 1 && number <= UINT16_MAX; };
  if (!only_if(count(), is_port, "must be from 1 to 65535").read(field, port)) return false;
  probe.address.port = static_cast<std::uint16_t>(port);
  return true;
}

/// The keys that do not say what is checked.
Table<Probe> common_probe_keys(Place place) {
  const auto interval = only_if(
      duration(), [](Duration span) { return span >= std::chrono::milliseconds{10}; },
      "must be at least 10ms");
  const auto some = only_if(count(), [](std::uint32_t checks) { return checks > 0; }, "must be at least 1");
  const auto statuses = only_if(
      list_of("statuses", scalar("status", parse_status)), [](const auto& listed) { return !listed.empty(); },
      "is empty; list a status, or remove the key");
  const Table<CheckRule> rule{
      place,
      {
          {"failures", some, &CheckRule::failures, "The failed checks in a row that count as down."},
          {"successes", some, &CheckRule::successes, "The passed checks in a row that count as up again."},
      }};
  return Table<Probe>{
      place,
      {
          {"interval", interval, &Probe::interval, "From the start of one check to that of the next."},
          {"timeout", positive_duration(), &Probe::timeout, "Bounds one check."},
          {"headers", compound("headers", read_headers), &Probe::headers, "Sent with each check."},
          {"statuses", statuses, &Probe::statuses, "The statuses that pass, in place of 200 to 399."},
      }}
      .with(&Probe::rule, rule);
}

}  // namespace

bool Probe::has_header(std::string_view name) const {
  return std::ranges::any_of(headers,
                             [name](const auto& header) { return lower_case(header.first) == name; });
}

Table<Probe> probe_keys(Place place) {
  return Table<Probe>{
      place,
      {
          {"http", way_key("url", Way::http, apply_url), "The URL to get."},
          {"tcp", way_key("address", Way::tcp, apply_tcp_address), "The address to connect to."},
          {"grpc", way_key("address", Way::grpc, apply_grpc_address),
           "The gRPC server, and perhaps /SERVICE."},
          {"verify", on_or_off(), &Probe::verify, "Whether the certificate behind https:// is checked."},
      }}
      .plus(common_probe_keys(place));
}

Table<Probe> health_check_keys() {
  return Table<Probe>{
      Place::health_check,
      {
          {"http", way_key("path", Way::http, apply_path), "The path to get."},
          {"tcp", way_key("switch", Way::tcp, apply_true), "Only connects."},
          {"grpc", way_key("name", Way::grpc, apply_service), "Asks gRPC health about a service, or all."},
          {"port", compound("count", read_probe_port), "The port to check, in place of each endpoint's."},
          {"plain", on_or_off(), &Probe::plain, "Checks without the endpoints' TLS and `protocol`."},
      }}
      .plus(common_probe_keys(Place::health_check));
}

void check_probe(const Field& field, const Lines& lines, std::initializer_list<std::string_view> ways) {
  const auto is_set = [&](std::string_view key) { return lines.contains(key); };
  if (std::ranges::count_if(ways, is_set) != 1) {
    std::string listed;
    for (const std::string_view way : ways) listed += (listed.empty() ? "" : ", ") + shown(way);
    return field.refuse("needs exactly one of " + listed);
  }
  if (const auto statuses = field.find("statuses"); statuses && !is_set("http"))
    statuses->refuse("applies only to `http`; remove it");
  if (const auto headers = field.find("headers"); headers && !is_set("http") && !is_set("grpc"))
    headers->refuse("applies only to `http` and `grpc`; remove it");
}

bool read_health_check(const Field& field, Probe& probe) {
  if (field.node->form == Value::Form::scalar) {
    const std::string_view text = trimmed(field.node->text);
    if (text.contains('/')) return field.accept(apply_path(text, probe), text);
    probe.way = text == "grpc" ? Way::grpc : Way::tcp;
    if (text == "tcp" || text == "grpc") return true;
    field.refuse("must say how to check: write a path such as /ready, `tcp`, `grpc`, or a mapping of keys");
    return false;
  }
  Lines lines;
  if (!options().health_check.read(field, probe, lines)) return false;
  check_probe(field, lines);
  return true;
}

}  // namespace ballast::config
