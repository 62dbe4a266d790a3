#include "ballast/sidecar/fallback/key.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include <boost/algorithm/string/case_conv.hpp>

namespace ballast::sidecar {
namespace {

// Not X-Correlation-ID or User-Agent: some services tell sessions or callers apart by them.
constexpr auto request_ids = std::to_array<std::string_view>(
    {"traceparent", "tracestate", "b3", "x-b3-traceid", "x-b3-spanid", "x-b3-parentspanid", "x-b3-sampled",
     "x-b3-flags", "uber-trace-id", "sentry-trace", "x-amzn-trace-id", "x-cloud-trace-context",
     "x-datadog-trace-id", "x-datadog-parent-id", "x-request-id", "request-id"});

bool is_among(std::string_view name, const auto& names) {
  return std::ranges::any_of(names, [name](std::string_view one) { return http::same_token(one, name); });
}

bool is_keyed(const http::Field& field, const config::Rules& rules) {
  if (field.known == http::Known::host || is_credential(field.name, rules)) return true;
  return field.known != http::Known::expect && !is_request_id(field.name) &&
         !is_among(field.name, rules.stale_ignores);
}

/// With its length first, so that no text can pass for two parts.
void append_part(std::string& key, std::string_view part) {
  key.append(std::to_string(part.size())).append(":").append(part);
}

}  // namespace

std::optional<StaleKey> stale_key_of(const Request& request, const Route& route) {
  const std::optional<std::string_view> body = request.upload.whole();
  if (!body || request.head().is_websocket) return std::nullopt;
  const http::Head& head = request.head();
  const config::Rules& rules = route.config.rules;

  StaleKey key{.subject = std::string{head.target}};
  append_part(key.asker, head.method);
  append_part(key.asker,
              rules.policy.per() == "address" ? net::to_string(request.door.address_of(request.caller)) : "");
  const net::Certificate* certificate = request.caller.certificate();
  append_part(key.asker, certificate != nullptr ? certificate->fingerprint : "");
  if (!is_among("baggage", rules.stale_ignores)) append_part(key.asker, request.inherited.baggage);
  append_part(key.asker, *body);

  // Only the order of fields with the same name has a meaning.
  std::vector<std::pair<std::string, std::string_view>> fields;
  for (const http::Field& field : head.fields) {
    if (!is_keyed(field, rules)) continue;
    fields.emplace_back(boost::to_lower_copy(std::string{field.name}, std::locale::classic()), field.value);
  }
  std::ranges::stable_sort(fields, {}, [](const auto& field) { return std::string_view{field.first}; });
  for (const auto& [name, value] : fields) {
    append_part(key.asker, name);
    append_part(key.asker, value);
  }
  return key;
}

std::string variant_of(const http::Head& request, std::string_view vary) {
  std::string variant;
  for (const http::Field& field : request.fields) {
    for (std::string_view names = vary; !names.empty();) {
      const std::string_view name = pop_member(names);
      if (!http::same_token(name, field.name)) continue;
      append_part(variant, name);
      append_part(variant, field.value);
      break;
    }
  }
  return variant;
}

bool is_credential(std::string_view name, const config::Rules& rules) {
  return is_among(name, std::array{"Authorization", "Proxy-Authorization", "Cookie", "X-Api-Key"}) ||
         http::same_token(name, config::tenant_header(rules));
}

bool is_request_id(std::string_view name) { return is_among(name, request_ids); }

}  // namespace ballast::sidecar
