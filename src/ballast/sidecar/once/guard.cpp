#include "ballast/sidecar/once/guard.hpp"

#include <algorithm>

#include "ballast/sidecar/fields.hpp"
#include "ballast/sidecar/once/durables.hpp"
#include "ballast/sidecar/proxy/grpc.hpp"

namespace ballast::sidecar {

Guard::Guard(Proxy& proxy, const config::Rules& rules, const WriteTerms& terms, http::ServerStream& stream,
             Instant deadline)
    : dependency_{proxy.dependency()},
      store_{dependency_.durables()->store()},
      rules_{rules},
      terms_{terms},
      stream_{stream},
      deadline_{deadline},
      claiming_{proxy.loop(), stream},
      spending_{proxy.loop(), stream},
      entering_{proxy.loop(), stream},
      logging_{proxy.loop(), stream} {
  std::erase_if(stream.request().fields,
                [](const http::Field& field) { return http::same_token(field.name, unguarded_field); });
}

Guard::~Guard() {
  if (!may_have_run()) claim_.give_up(false, nullptr);
  if (token_use_ && !may_have_run())
    store_.insist(durable::RestoreToken{.token = *terms_.token, .number = *token_use_});
  if (fenced_write_ && !is_abandoned()) store_.insist(durable::LeaveFence{.number = *fenced_write_});
}

Gate::State Guard::ask(Instant now) {
  if (stage_ == Stage::key) stage_ = claim_key();
  if (stage_ == Stage::token) stage_ = spend_token();
  if (stage_ == Stage::fence) stage_ = enter_fence(now);
  if (stage_ == Stage::log) stage_ = log_unguarded();
  if (stage_ == Stage::ready && now < deadline_) stage_ = start(now);
  if (stage_ < Stage::open) return State::waiting;
  return is_open() ? State::open : State::shut;
}

Instant Guard::next_wake() const { return stage_ == Stage::fence ? fence_polling_.due() : never; }

std::optional<Instant> Guard::runs_until() const {
  return runs_until_ == never ? std::nullopt : std::optional{runs_until_};
}

Guard::Stage Guard::claim_key() {
  if (!terms_.key) return Stage::token;
  if (!claiming_.is_expected()) durable::claim_key(store_, *terms_.key, claiming_.expect());
  auto answer = claiming_.take();
  if (!answer) return stage_;
  if (!*answer) {
    unguarded_ = rules_.idempotency.on_store_failure == config::Idempotency::OnStoreFailure::open;
    return unguarded_ ? Stage::token : shut(store_unavailable);
  }
  finding_ = std::move((*answer)->finding);
  claim_ = std::move((*answer)->claim);
  return claim_ ? Stage::token : Stage::shut;
}

Guard::Stage Guard::spend_token() {
  using Result = durable::SpendToken::Result;
  // The run whose outcome is unknown has spent it.
  if (!terms_.token || finding_.is_rerun) return Stage::fence;
  if (!token_use_) {
    durable::SpendToken step{.purpose = dependency_.name_in_store(), .token = *terms_.token};
    token_use_ = step.number;
    store_.submit(std::move(step), spending_.expect());
  }
  const auto answer = spending_.take();
  if (!answer) return stage_;
  if (*answer == Result::spent) return Stage::fence;
  if (*answer || !answer->error().perhaps_stored) token_use_.reset();
  if (!*answer) return shut(store_unavailable);
  if (*answer == Result::used)
    return shut(refusal(409, "token-used", "A request with this token was already made.", Executed::maybe));
  return shut(refusal(
      400, "token-invalid",
      *answer == Result::expired ? "The token has expired." : "The token is not one of this service's."));
}

Guard::Stage Guard::enter_fence(Instant now) {
  using Result = durable::EnterFence::Result;
  if (!terms_.fencing_token) return Stage::log;
  if (fence_polling_.take_turn(now)) {
    const Duration limit = std::max(run_limit_of(rules_.fence.run_limit, rules_),
                                    claim_ ? terms_.key->rules.run_limit : Duration{});
    fenced_write_ = durable::random_number();
    fenced_until_ = after(now, limit);
    store_.submit(durable::EnterFence{.lease = rules_.fence.lease,
                                      .token = *terms_.fencing_token,
                                      .number = *fenced_write_,
                                      .run_limit = limit},
                  entering_.expect());
  }
  const auto answer = entering_.take();
  if (!answer) return stage_;
  if (*answer == Result::admitted) return Stage::log;
  if (*answer || !answer->error().perhaps_stored) fenced_write_.reset();
  if (!*answer) return shut(store_unavailable);
  if (*answer == Result::stale)
    return shut(refusal(409, "stale-token", "The lease has gone to another holder, whose token is higher."));
  fence_polling_.put_off(now);
  return stage_;
}

Guard::Stage Guard::log_unguarded() {
  if (!unguarded_) return Stage::ready;
  if (!logging_.is_expected())
    dependency_.durables()->log().note(*terms_.key, "forwarding", 0, logging_.expect());
  const auto answer = logging_.take();
  if (!answer) return stage_;
  if (!*answer) return shut(store_unavailable);
  stream_.request().fields.push_back({.name = unguarded_field, .value = store_unavailable.problem.reason});
  return Stage::ready;
}

Guard::Stage Guard::start(Instant now) {
  if (now >= fenced_until_ || (claim_ && !claim_.start(now))) {
    return shut(refusal(503, "store-unavailable",
                        "The store's answer came too late to rely on, so the request was not forwarded."));
  }
  if (claim_) runs_until_ = std::min(after(now, terms_.key->rules.run_limit), fenced_until_);
  return Stage::open;
}

Guard::Stage Guard::shut(const Refusal& refusal) {
  refused_ = refusal;
  return Stage::shut;
}

void Guard::add_baggage(std::string& baggage) const {
  if (!terms_.key || !dependency_.is_inbound() || !rules_.propagate) return;
  // First, because a list that grows too long loses its end.
  baggage = std::string{key_member} + "=" + terms_.key->id.hex() + (baggage.empty() ? "" : ",") + baggage;
}

void Guard::sending() {
  ++runs_;
  ++unanswered_;
}

void Guard::answered(const http::Head& reply) {
  // A sidecar below speaks for its service. Behind `inbound`, the fields were only copied from some other
  // call.
  const bool is_sidecars = !dependency_.is_inbound() && reply.find(http::Known::ballast_reason) != nullptr &&
                           reply.find(http::Known::ballast_degraded) == nullptr;
  if (is_sidecars && reply.value_of(http::Known::ballast_executed) != name_of(Executed::no)) return;
  --unanswered_;
  if (is_sidecars || std::ranges::count(rules_.idempotency.not_kept, grpc::status_of(reply)) > 0) --runs_;
}

void Guard::answered_in_trailers(unsigned status) {
  if (runs_ > 0 && std::ranges::count(rules_.idempotency.not_kept, status) > 0) --runs_;
}

void Guard::conclude(Executed executed, bool reply_was_cut) {
  if (executed == Executed::no) runs_ = unanswered_ = 0;
  if (reply_was_cut && may_have_run()) ++unanswered_;
}

}  // namespace ballast::sidecar
