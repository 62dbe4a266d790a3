#include "ballast/sidecar/queue/settlement.hpp"

#include <algorithm>

#include "ballast/config/text.hpp"
#include "ballast/core/retry/backoff.hpp"
#include "ballast/sidecar/fields.hpp"
#include "ballast/sidecar/once/errand.hpp"
#include "ballast/sidecar/proxy/classify.hpp"
#include "ballast/sidecar/proxy/grpc.hpp"
#include "ballast/sidecar/proxy/problem.hpp"

namespace ballast::sidecar {
namespace {

/// A 500 is often about the request itself, which would then hold up its target for all of `max_age`.
constexpr std::int64_t attempts_before_giving_way = 5;

Duration pause_after(std::int64_t attempts, Random& random) {
  static const RetrySettings growth{.backoff = std::chrono::seconds{1},
                                    .max_backoff = std::chrono::seconds{30}};
  const Duration longest =
      Backoff::longest(growth, static_cast<std::uint32_t>(std::min<std::int64_t>(attempts - 1, 10)));
  return random.within(longest / 2, longest);
}

/// The reason of a failure that a sidecar reports, ours or one below. Empty for any other reply.
std::string_view sidecars_reason_in(const http::Head& reply) {
  constexpr std::size_t longest = 40;
  const std::string_view reason = reply.value_of(http::Known::ballast_reason);
  const bool is_failure = reply.status >= 400 && reply.find(http::Known::ballast_degraded) == nullptr;
  return is_failure && reason.size() <= longest && config::is_word(reason, "-") ? reason : "";
}

durable::Settlement judge_delivery(const http::Head& reply, bool repeatable, const config::Rules& rules) {
  using enum durable::EntryState;
  const std::string_view said = sidecars_reason_in(reply);
  const bool did_nothing = said.empty()
                               ? std::ranges::count(rules.idempotency.not_kept, reply.status) > 0
                               : reply.value_of(http::Known::ballast_executed) == name_of(Executed::no);
  const Outcome outcome = reply.status == 0 ? Outcome::connection_lost() : outcome_of(reply, rules);
  durable::Settlement settlement{.state = waiting,
                                 .executed = did_nothing ? Executed::no : Executed::maybe,
                                 .reason = std::string{said.empty() ? name_of(outcome.reason) : said},
                                 .status = reply.status,
                                 .pause = outcome.retry_after};
  if (said == key_in_progress.reason) return settlement;

  if (reply.status >= 500 && reply.value_of(replayed_field) == "true") {
    // Its key would give the same failure for ever.
    settlement.state = undeliverable;
    settlement.reason = name_of(Reason::failed);
  } else if (is_healthy(outcome.reason) && !outcome.transient) {
    const bool was_refused = did_nothing || (!said.empty() && said != "reply-not-kept");
    settlement.state = was_refused ? undeliverable : delivered;
  } else if (!did_nothing && !repeatable) {
    settlement.state = undeliverable;
    settlement.reason = durable::outcome_unknown;
  }
  return settlement;
}

}  // namespace

bool may_deliver_again(std::string_view method, const Route& route, bool has_own_key, bool is_known_write) {
  const config::Idempotency& keys = route.config.rules.idempotency;
  // Our own gate must stop a second execution for as long as the request can wait.
  const bool is_gated =
      has_own_key && keys.enabled && keys.on_store_failure == config::Idempotency::OnStoreFailure::closed &&
      keys.ttl >= (route.queue != nullptr ? *route.queue : config::QueuedDelivery{}).max_age;
  return is_gated || (!is_known_write && config::is_idempotent(method, true, route.config.rules));
}

durable::Settlement settlement_for(const durable::Message& reply, const durable::Parcel& parcel,
                                   const config::Rules& rules, Random& random) {
  http::Head head;
  head.fields = fields_of(reply.fields);
  std::ranges::copy(fields_of(reply.trailers), std::back_inserter(head.fields));
  head.status = reply.status == 200 ? grpc::status_in(head.fields).value_or(200) : reply.status;
  durable::Settlement settlement = judge_delivery(head, parcel.repeatable, rules);
  if (settlement.state == durable::EntryState::delivered) settlement.reply = reply.encode();
  if (settlement.state == durable::EntryState::waiting) {
    settlement.pause = std::max(settlement.pause, pause_after(parcel.attempts, random));
    settlement.gives_way = head.status == 500 && parcel.attempts >= attempts_before_giving_way;
  }
  return settlement;
}

}  // namespace ballast::sidecar
