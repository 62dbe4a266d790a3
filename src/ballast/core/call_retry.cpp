#include "ballast/core/call.hpp"

namespace ballast {

void Call::follow_up(const Outcome& outcome, Instant now) {
  if (now >= deadline()) {
    decide(ending_.reason, now);
    return;
  }

  Duration wait{};
  if (may_resend_for_free(outcome)) {
    resent_on_new_connection_ |= outcome.stale_connection;
  } else {
    const RetrySettings& retry = pipeline_.settings().retry;
    wait = std::max(backoff_.next(retry, random_), outcome.retry_after);
    if (const auto cause = objection(outcome, wait, now)) {
      refuse_retry(*cause, now);
      return;
    }
    ++retries_;
  }
  due_ = after(now, wait);
  pipeline_.announce({.kind = Event::Kind::retry_scheduled, .reason = outcome.reason, .time = wait});
}

/// These add no load to the dependency, so they need no retry stage, wait or budget.
bool Call::may_resend_for_free(const Outcome& outcome) const {
  if (!resendable_ || !outcome.transient) return false;
  const bool unsent = outcome.executed == Executed::no;
  if (outcome.stale_connection) return !resent_on_new_connection_ && (unsent || safety_ != Safety::write);
  return outcome.reason == Reason::unreachable && unsent && pipeline_.balancer_ != nullptr &&
         visits_.leaves_any_of(pipeline_.balancer_->size());
}

std::optional<NoRetry> Call::objection(const Outcome& outcome, Duration wait, Instant now) {
  const RetrySettings& retry = pipeline_.settings().retry;
  if (!outcome.transient) return NoRetry::permanent;
  if (!resendable_ || (safety_ == Safety::write && ending_.executed == Executed::maybe))
    return NoRetry::unsafe;
  if (!retry.enabled || retries_ + 1 >= retry.attempts) return NoRetry::attempts;
  if (!pipeline_.breaker_.is_closed()) return NoRetry::breaker;
  const Instant starts = after(now, wait);
  if (starts == never || between(starts, deadline()) <= pipeline_.latency_.typical())
    return NoRetry::deadline;
  // Last, because it spends a token. An attempt that never left put no load on the dependency.
  const bool free = outcome.reason == Reason::unreachable && outcome.executed == Executed::no;
  if (!free && pipeline_.retry_budget_ != nullptr && !pipeline_.retry_budget_->withdraw(now)) {
    return NoRetry::budget;
  }
  return std::nullopt;
}

[[gnu::noinline]] void Call::refuse_retry(NoRetry cause, Instant now) {
  pipeline_.meter_.count(cause);
  pipeline_.announce({.kind = Event::Kind::retry_refused, .reason = ending_.reason, .no_retry = cause});
  decide(ending_.reason, now);
}

}  // namespace ballast
