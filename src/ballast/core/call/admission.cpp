#include "ballast/core/call.hpp"

namespace ballast {

// The path of a call that is admitted at once is inlined here. What it does not need is marked `noinline`.
[[gnu::flatten, gnu::noinline]] Action Call::approach(Instant now) {
  if (now >= deadline()) [[unlikely]]
    decide(Reason::timeout, now);
  if (phase_ == Phase::arriving) pass_rate_limit(now);
  if (phase_ == Phase::pacing && now >= due_) pass_breaker_and_bulkhead(now);
  if (phase_ == Phase::queueing) [[unlikely]]
    wait_for_permit(now);
  return phase_ == Phase::trying ? launch(now) : wind_down(now);
}

void Call::pass_rate_limit(Instant now) {
  if (terms_.has_fallback && pipeline_.fallback_.forced(now) == FallbackForce::active) [[unlikely]] {
    return decide(Reason::fallback_forced, now);
  }
  const Turn turn = pipeline_.take_turn(terms_, now, deadline());
  if (!turn.granted && refuse(Reason::rate_limited, turn.wait, now)) return;
  phase_ = Phase::pacing;
  due_ = now;
  if (turn.wait > Duration::zero() && !pipeline_.observes(Reason::rate_limited)) due_ = after(now, turn.wait);
}

void Call::pass_breaker_and_bulkhead(Instant now) {
  pass_ = pipeline_.breaker_.admit(now);
  if (!pass_ && refuse(Reason::breaker_open, pipeline_.breaker_.retry_after(now), now)) return;
  if (!pipeline_.tenant_bulkheads_) permit_ = pipeline_.bulkhead_.try_acquire(terms_.priority);
  if (permit_) [[likely]]
    return enter(now);
  seek_permit(now);
}

[[gnu::noinline]] void Call::seek_permit(Instant now) {
  Bulkhead* bulkhead = &pipeline_.bulkhead_;
  if (pipeline_.tenant_bulkheads_) {
    bulkhead = (extras().tenant_bulkhead = pipeline_.tenant_bulkheads_->find(terms_.tenant, now)).get();
  }
  if (Bulkhead::Permit permit = bulkhead->demand(terms_.priority, now))
    return take_permit(std::move(permit), now);
  if (bulkhead->has_queue() && !pipeline_.observes(Reason::bulkhead_full)) {
    phase_ = Phase::queueing;
    extras().waiter.emplace(*bulkhead, waker_, now, terms_.priority);
  } else if (!refuse(Reason::bulkhead_full, {}, now)) {
    enter(now);
  }
}

[[gnu::noinline]] void Call::wait_for_permit(Instant now) {
  Bulkhead::Waiter& waiter = *extras().waiter;
  // A call that starts later than this is unlikely to finish, and would only take a permit from one that can.
  const Instant too_late = deadline() == never ? never : deadline() - pipeline_.latency_.typical();
  if (Bulkhead::Permit permit = now < too_late ? waiter.take() : nullptr) {
    extras().waiter.reset();
    // The calls that held the permits may have opened the breaker meanwhile.
    if (breaker_still_allows(now) ||
        !refuse(Reason::breaker_open, pipeline_.breaker_.retry_after(now), now)) {
      take_permit(std::move(permit), now);
    }
    return;
  }
  due_ = std::min(waiter.gives_up(), too_late);
  if (now < due_) return;
  waiter.give_up();
  decide(now >= too_late ? Reason::timeout : Reason::bulkhead_full, now);
}

/// A tenant's permit must be matched by one from the total.
void Call::take_permit(Bulkhead::Permit permit, Instant now) {
  if (pipeline_.tenant_bulkheads_) {
    extras().tenant_permit = std::exchange(permit, pipeline_.bulkhead_.try_acquire(terms_.priority));
  }
  permit_ = std::move(permit);
  if (permit_ || !refuse(Reason::bulkhead_full, {}, now)) enter(now);
}

void Call::enter(Instant now) {
  if (pipeline_.retry_budget_ != nullptr) pipeline_.retry_budget_->deposit(now);
  phase_ = Phase::trying;
}

[[gnu::noinline]] bool Call::refuse(Reason reason, Duration retry_after, Instant now) {
  if (pipeline_.observes(reason)) {
    pipeline_.meter_.count(&Meter::Tallies::would_refuse, reason);
    pipeline_.announce({.kind = Event::Kind::would_refuse, .reason = reason});
    return false;
  }
  ending_.retry_after = retry_after;
  decide(reason, now);
  return true;
}

/// Whether a retry or a hedge may be planned.
bool Call::breaker_allows_more() {
  return pipeline_.breaker_.is_closed() || pipeline_.observes(Reason::breaker_open);
}

/// Whether an attempt that was planned earlier may start.
bool Call::breaker_still_allows(Instant now) {
  return breaker_allows_more() ||
         (pass_.is_probe() && pipeline_.breaker_.status(now).state == BreakerState::half_open);
}

}  // namespace ballast
