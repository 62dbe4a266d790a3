#include <cmath>

#include "ballast/core/call.hpp"
#include "ballast/core/retry/allowance.hpp"

namespace ballast {
namespace {

constexpr double p99s_per_attempt = 1.5;
/// Below this, an attempt would be cut for the noise of timers and schedulers.
constexpr Duration shortest_adaptive_timeout = std::chrono::milliseconds{10};
constexpr Duration shortest_wait_for_key = std::chrono::milliseconds{20};

/// An attempt that never left put no load on the dependency.
bool added_no_load(const Outcome& outcome) {
  return outcome.reason == Reason::unreachable && outcome.executed == Executed::no;
}

}  // namespace

void Call::follow_up(const Outcome& outcome, Instant now) {
  if (now >= deadline()) return decide(ending_.reason, now);

  Extras& more = extras();
  more.overdue_at.fill(never);
  Duration wait{};
  if (may_resend_for_free(outcome)) {
    more.resent_on_new_connection |= outcome.stale_connection;
  } else if (may_wait_for_key(outcome)) {
    wait = std::max(more.backoff.next(pipeline_.settings().retry, random_), shortest_wait_for_key);
    if (after(now, wait) >= deadline()) return refuse_retry(NoRetry::deadline, now);
  } else {
    const bool moves_on = outcome.turned_away && pipeline_.balancer_ != nullptr &&
                          more.visits.size() < pipeline_.balancer_->size();
    wait = more.backoff.next(pipeline_.settings().retry, random_);
    if (!moves_on) wait = std::max(wait, outcome.retry_after);
    if (const auto cause = objection(outcome, wait, now)) return refuse_retry(*cause, now);
    if (!added_no_load(outcome)) {
      if (!spend_retry_token(now)) return refuse_retry(NoRetry::budget, now);
      ++more.counted_retries;
    }
    ++more.retries;
  }
  due_ = after(now, wait);
  pipeline_.announce({.kind = Event::Kind::retry_scheduled, .reason = outcome.reason, .time = wait});
}

/// These add no load to the dependency, so they need no retry stage, wait or budget.
bool Call::may_resend_for_free(const Outcome& outcome) {
  const Extras& more = extras();
  if (!more.resendable || !outcome.transient) return false;
  if (outcome.stale_connection) {
    return !more.resent_on_new_connection &&
           (outcome.executed == Executed::no || terms_.safety != Safety::write);
  }
  return added_no_load(outcome) && pipeline_.balancer_ != nullptr &&
         more.visits.leaves_any_of(pipeline_.balancer_->size());
}

/// Asking after a key runs nothing, so it spends neither attempts nor budget.
bool Call::may_wait_for_key(const Outcome& outcome) {
  return outcome.key_in_progress && terms_.safety != Safety::write && extras().resendable &&
         pipeline_.settings().retry.enabled;
}

/// Why no retry may follow this outcome, whatever the budget holds.
std::optional<NoRetry> Call::objection(const Outcome& outcome, Duration wait, Instant now) {
  const RetrySettings& retry = pipeline_.settings().retry;
  const Extras& more = extras();
  const bool perhaps_executed = ending_.executed == Executed::maybe || outcome.executed == Executed::maybe;
  if (!outcome.transient) return NoRetry::permanent;
  if (!more.resendable || (terms_.safety == Safety::write && perhaps_executed)) return NoRetry::unsafe;
  if (!retry.enabled || more.retries + 1 >= retry.attempts) return NoRetry::attempts;

  // What was lent comes back unused with a request that was not executed.
  const auto [kept, lent] = Allowance::of(pipeline_.retries_wanted_, terms_);
  const std::uint32_t allowed = perhaps_executed ? kept : kept + lent;
  if (!added_no_load(outcome) && more.counted_retries >= allowed) return NoRetry::allowance;
  if (!breaker_allows_more()) return NoRetry::breaker;
  const Instant starts = after(now, wait);
  if (starts == never || between(starts, deadline()) <= pipeline_.latency_.typical())
    return NoRetry::deadline;
  return std::nullopt;
}

bool Call::has_retry_token(Instant now) {
  const auto affords = [&](Budget* budget) {
    return budget == nullptr || budget->can_withdraw(now, terms_.priority);
  };
  return affords(pipeline_.retry_budget_) && affords(extras().tenant_budget.get());
}

bool Call::spend_retry_token(Instant now) {
  Budget* const tenants = extras().tenant_budget.get();
  if (tenants != nullptr && !(has_retry_token(now) && tenants->withdraw(now, terms_.priority))) return false;
  return pipeline_.retry_budget_ == nullptr || pipeline_.retry_budget_->withdraw(now, terms_.priority);
}

void Call::refuse_retry(NoRetry cause, Instant now) {
  pipeline_.meter_.count(&Meter::Tallies::retries_refused, cause);
  pipeline_.announce({.kind = Event::Kind::retry_refused, .reason = ending_.reason, .no_retry = cause});
  decide(ending_.reason, now);
}

/// The limit is learned from successes, and applies only while a retry could follow. So when the dependency
/// becomes slower for good, the last attempts run to their end, and it is their latency that is learned.
void Call::limit_adaptively(std::size_t slot, Instant now) {
  // A write that is cut this early is likely to land late, over a newer one.
  if (pipeline_.settings().retry.attempt_timeout.fixed || terms_.safety != Safety::read_only) return;
  const std::optional<Duration> p99 = pipeline_.latency_.p99();
  if (!p99) return;
  Flight& flight = flights_[slot];
  const Duration usual = std::max(scaled(*p99, p99s_per_attempt), shortest_adaptive_timeout);
  const Instant limit = after(now, scaled(usual, std::exp2(extras().counted_retries)));
  if (terms_.may_overlap) {
    extras().overdue_at[slot] = limit;
  } else if (limit < flight.plan.deadline && is_worth_cutting(limit, now)) {
    flight.plan.deadline = limit;
    flight.plan.connect_deadline = std::min(flight.plan.connect_deadline, limit);
  }
}

bool Call::is_worth_cutting(Instant at, Instant now) {
  const Duration longest_wait = Backoff::longest(pipeline_.settings().retry, extras().retries);
  return !objection(Outcome::timed_out(), longest_wait, at) && has_retry_token(now);
}

}  // namespace ballast
