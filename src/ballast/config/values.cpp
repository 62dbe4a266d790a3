#include "ballast/config/values.hpp"

#include <algorithm>
#include <set>

#include "ballast/config/address.hpp"
#include "ballast/config/http.hpp"
#include "ballast/config/kinds.hpp"
#include "ballast/config/options.hpp"

namespace ballast::config {
namespace {

bool read_address(const Field& item, Endpoint& endpoint) {
  if (item.node->form == Value::Form::mapping) {
    item.refuse("takes each address as host:port, with no space after the colon, as in `- 127.0.0.1:8081`");
    return false;
  }
  return scalar("address", parse_endpoint).read(item, endpoint.address);
}

bool read_peer(const Field& item, Endpoint& peer) {
  return read_address(item, peer) && item.accept(parse_address(item.node->text), item.node->text);
}

/// An address, or a mapping with an address and its zone.
bool read_endpoint(const Field& item, Endpoint& endpoint) {
  if (item.find("host") || item.find("port")) {
    item.refuse("takes each address as host:port, or as a mapping of `address` and `zone`");
    return false;
  }
  if (!item.find("address") && !item.find("zone")) return read_address(item, endpoint);
  Lines lines;
  options().endpoint.read(item, endpoint, lines);
  if (!lines.contains("address")) item.refuse("has a zone without `address`; add it, as host:port");
  return lines.contains("address") &&
         std::ranges::none_of(lines, [](const auto& line) { return line.second == unreadable; });
}

bool read_distinct(const Field& field, bool (*read)(const Field&, Endpoint&), std::vector<Endpoint>& all) {
  const auto items = field.items();
  std::set<std::string> seen;
  for (const Field& item : items) {
    Endpoint endpoint;
    if (!read(item, endpoint)) continue;
    if (!seen.insert(to_string(endpoint.address)).second) {
      item.refuse("lists " + shown(to_string(endpoint.address)) + " twice; keep only one");
    }
    if (!all.empty() && all.front().zone.empty() != endpoint.zone.empty()) {
      item.refuse("gives only some addresses a zone; give each one, as in {address: host:port, zone: a}");
    }
    all.push_back(std::move(endpoint));
  }
  return all.size() == items.size();
}

/// With a space after its colon, YAML takes "header:NAME" for a mapping.
bool expect_one_word(const Field& field) {
  const auto header = field.find("header");
  if (header) field.refuse("takes one word; write " + shown(std::string{per_header} + header->node->text));
  return !header;
}

}  // namespace

bool read_endpoints(const Field& field, Dependency& dependency) {
  std::vector<Endpoint> endpoints;
  if (!read_distinct(field, read_endpoint, endpoints)) return false;
  PolicySettings& policy = dependency.rules.policy;
  for (const auto& [address, zone] : endpoints) {
    dependency.endpoints.push_back(address);
    policy.endpoints.push_back(to_string(address));
    if (!endpoints.front().zone.empty()) policy.zones.push_back(zone);
  }
  return true;
}

bool read_peers(const Field& field, std::vector<Address>& peers) {
  std::vector<Endpoint> sidecars;
  if (!read_distinct(field, read_peer, sidecars)) return false;
  for (const Endpoint& sidecar : sidecars) peers.push_back(sidecar.address);
  return true;
}

bool read_tenants(const Field& field, std::vector<TenantSettings>& tenants) {
  if (!field.expect_mapping()) return false;
  for (const Entry& entry : field.node->entries) {
    if (const auto name = parse_name(entry.key); !name) {
      field.report->add(entry.line, "a tenant cannot be named " + shown(entry.key) + ": " + name.error());
      continue;
    }
    const Field limits = field.child(entry);
    TenantSettings tenant{.name = entry.key};
    Lines lines;
    if (!options().tenant.read(limits, tenant, lines)) continue;
    if (limits.node->entries.empty()) limits.refuse("has no limits; give it some, as in {rate: 500/s}");
    tenants.push_back(std::move(tenant));
  }
  return true;
}

bool read_per(const Field& field, std::string& per) {
  return expect_one_word(field) && scalar("tenant", parse_per).read(field, per);
}

bool read_scope(const Field& field, std::string& header) {
  return expect_one_word(field) && scalar("header", parse_named_header).read(field, header);
}

bool read_match(const Field& field, Route& route) {
  Match match;
  if (!scalar("match", parse_match).read(field, match)) return false;
  route.match = trimmed(field.node->text);
  route.method = std::move(match.method);
  route.path = std::move(match.path);
  return true;
}

bool read_fallback(const Field& field, Fallback& fallback) {
  const auto word = trimmed(field.node->text);
  if (word == "queue") {
    fallback = QueuedDelivery{};
    return true;
  }
  if (word == "stale") {
    field.refuse("needs the greatest age of a stale copy, as in `- stale: 5m`");
  } else if (field.node->entries.size() != 1) {
    field.refuse(
        "takes a list in which each item has one key, as in `- static: {body: hello}`, "
        "`- stale: 5m`, `- dependency: NAME` or `- queue: {}`");
  }
  Lines lines;
  return !field.node->entries.empty() && options().fallback.read(field, fallback, lines);
}

bool read_stale_copy(const Field& field, Fallback& fallback) {
  return positive_duration().read(field, fallback.emplace<StaleCopy>().max_age);
}

bool read_other_dependency(const Field& field, Fallback& fallback) {
  std::string name;
  if (!scalar("name", parse_name).read(field, name)) return false;
  fallback = OtherDependency{.name = std::move(name), .line = field.line};
  return true;
}

bool read_queue(const Field& field, Fallback& fallback) {
  auto& queue = fallback.emplace<QueuedDelivery>();
  Lines lines;
  return parse_switch(trimmed(field.node->text)).value_or(false) || options().queue.read(field, queue, lines);
}

bool read_static_reply(const Field& field, Fallback& fallback) {
  auto& reply = fallback.emplace<StaticReply>();
  if (field.node->form == Value::Form::scalar || field.node->form == Value::Form::list) {
    field.refuse("takes the parts of a reply; write `static: {body: ...}`, with JSON in quotes");
    return false;
  }
  Lines lines;
  if (!options().static_reply.read(field, reply, lines)) return false;
  if (!reply.body.empty() && (reply.status == 204 || reply.status == 205 || reply.status == 304)) {
    field.report->add(lines["body"], "a reply with status " + std::to_string(reply.status) +
                                         " has no body; remove `body`, or use status 200");
  }
  return true;
}

bool read_headers(const Field& field, std::vector<std::pair<std::string, std::string>>& headers) {
  if (!field.expect_mapping()) return false;
  const auto kind = scalar("line", parse_line);
  for (const Entry& entry : field.node->entries) {
    if (const auto name = parse_header_name(entry.key); !name) {
      field.report->add(entry.line, "a header cannot be named " + shown(entry.key) + ": " + name.error());
    }
    if (std::string value; kind.read(field.child(entry, "headers."), value))
      headers.emplace_back(entry.key, value);
  }
  return true;
}

bool read_waivers(const Field& field, Rules& rules) {
  const auto line = scalar("line", parse_line);
  for (const Field& item : field.items()) {
    if (item.node->form != Value::Form::mapping) {
      if (Waiver waiver{.line = item.line}; line.read(item, waiver.finding)) rules.waivers.push_back(waiver);
    }
    for (const Entry& entry : item.node->entries) {
      Waiver waiver{.finding = entry.key, .line = entry.line};
      if (line.read(item.child(entry, "waive."), waiver.reason)) rules.waivers.push_back(waiver);
    }
  }
  return true;
}

bool read_body(const Field& field, std::string& body) {
  body = field.node->text;
  return field.expect_scalar() && field.accept(parse_text(body), body);
}

}  // namespace ballast::config
