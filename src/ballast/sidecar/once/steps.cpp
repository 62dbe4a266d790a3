#include "ballast/sidecar/once/steps.hpp"

#include <algorithm>

#include "ballast/sidecar/fields.hpp"
#include "ballast/sidecar/once/write_terms.hpp"

namespace ballast::sidecar {
namespace {

/// Keeps the text of the key that its request views.
struct KeyedStep final : http::Handler {
  std::optional<Instant> advance(Instant now) override { return call->advance(now); }

  std::string key;
  std::unique_ptr<http::Handler> call;
};

std::optional<durable::Digest> id_in_baggage(const http::Head& request) {
  for (const http::Field& field : request.fields) {
    for (std::string_view members = field.known == http::Known::baggage ? field.value : "";
         !members.empty();) {
      std::string_view member = pop_member(members);
      if (pop_member(member, '=') == key_member) return durable::Digest::from_hex(pop_member(member, ';'));
    }
  }
  return std::nullopt;
}

bool has_scoped_keys(const config::File& file) {
  const auto is_scoped = [](const auto& level) {
    return level.rules.idempotency.enabled && !level.rules.idempotency.scope.empty();
  };
  return file.inbound && (is_scoped(*file.inbound) || std::ranges::any_of(file.inbound->routes, is_scoped));
}

/// Nothing if the request that the call is made for had no key.
std::expected<std::optional<durable::Digest>, Refusal> inbound_id_of(const http::Head& request,
                                                                     const config::File& file) {
  if (const auto id = id_in_baggage(request)) return id;
  auto key = idempotency_key_of(request);
  if (!key) return std::unexpected{key.error()};
  if (!*key) return std::nullopt;
  // Two accounts that chose the same key would otherwise share one call.
  if (has_scoped_keys(file)) {
    return std::unexpected{refusal(
        400, "bad-key",
        "Keys have a scope, so a call with Ballast-Step must carry the baggage of its inbound request.")};
  }
  return durable::KeyName{.service = file.service, .key = std::move(**key)}.id();
}

}  // namespace

std::unique_ptr<http::Handler> start_step(Proxy& proxy, http::ServerStream& caller) {
  http::Head& request = caller.request();
  const std::string_view step = request.value_of(http::Known::ballast_step);
  auto id = inbound_id_of(request, proxy.file());
  if (step.empty() || std::ranges::count(request.fields, http::Known::ballast_step, &http::Field::known) > 1)
    id = std::unexpected{refusal(400, "bad-key", "A call takes one Ballast-Step, with a name.")};
  if (!id) {
    proxy.refuse(caller, id.error().problem);
    return nullptr;
  }
  if (!*id) return proxy.start(caller, Fallback::on);

  auto keyed = std::make_unique<KeyedStep>();
  keyed->key = durable::step_key(**id, proxy.dependency().config().name, step);
  request.remove(http::Known::idempotency_key);
  request.fields.push_back({.name = key_field, .value = keyed->key, .known = http::Known::idempotency_key});
  keyed->call = proxy.start(caller, Fallback::on);
  return keyed->call ? std::move(keyed) : nullptr;
}

}  // namespace ballast::sidecar
