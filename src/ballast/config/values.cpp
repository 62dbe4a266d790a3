#include "ballast/config/values.hpp"

#include <set>

#include "ballast/config/http.hpp"
#include "ballast/config/kinds.hpp"
#include "ballast/config/options.hpp"
#include "ballast/config/quantities.hpp"

namespace ballast::config {

bool read_stage(const Field& field, bool& enabled) {
  const auto switched = parse_switch(trimmed(field.node->text));
  if (!switched && field.node->form != Value::Form::mapping) {
    field.refuse("must be `on`, `off`, or a mapping with its keys indented below it");
    return false;
  }
  enabled = switched.value_or(true);
  return true;
}

bool read_endpoints(const Field& field, std::vector<Address>& endpoints) {
  const auto kind = scalar("address", parse_address);
  const auto items = field.items();
  std::set<std::string> seen;
  for (const Field& item : items) {
    Address address;
    if (!kind.read(item, address)) continue;
    if (!seen.insert(to_string(address)).second) {
      item.refuse("lists " + shown(to_string(address)) + " twice; keep only one");
    }
    endpoints.push_back(std::move(address));
  }
  return endpoints.size() == items.size();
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
  if (field.node->entries.size() != 1) {
    field.refuse("takes a list in which each item has one key, as in `- static: {body: hello}`");
  }
  Lines lines;
  return !field.node->entries.empty() && options().fallback.read(field, fallback, lines);
}

bool read_static_reply(const Field& field, Fallback& fallback) {
  auto& reply = fallback.emplace<StaticReply>();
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

bool read_body(const Field& field, std::string& body) {
  body = field.node->text;
  return field.expect_scalar() && field.accept(parse_text(body), body);
}

}  // namespace ballast::config
