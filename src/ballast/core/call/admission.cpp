#include "ballast/core/call.hpp"

namespace ballast {

// Each stage returns whether the call has passed it. The path of a call that passes them all at once is
// inlined here, and what it does not need is marked `noinline`.
[[gnu::flatten]] Action Call::arrive(Instant now) {
  if (pass_rate_limit(now) && pass_breaker(now) && pass_bulkhead(now)) [[likely]]
    return enter(now);
  return wind_down(now);
}

/// For a call that waits for its turn, for a permit or at the gate.
[[gnu::noinline]] Action Call::approach(Instant now) {
  if (now >= deadline()) {
    decide(Reason::timeout, now);
  } else if (pass_remaining_stages(now)) {
    if (!extras_ || !std::exchange(extras_->has_gate, false)) return enter(now);
    phase_ = Phase::at_gate;
    due_ = never;
  }
  return wind_down(now);
}

bool Call::pass_remaining_stages(Instant now) {
  switch (phase_) {
    case Phase::nearing_gate: return pass_rate_limit(now) && pass_breaker(now) && pass_bulkhead(now);
    case Phase::pacing: return now >= due_ && pass_breaker(now) && pass_bulkhead(now);
    case Phase::queueing: return wait_for_permit(now);
    default: return phase_ == Phase::let_in;
  }
}

void Call::use_gate() {
  extras().has_gate = true;
  phase_ = Phase::nearing_gate;
}

void Call::open_gate(std::optional<Instant> runs_until) {
  phase_ = Phase::let_in;
  if (!runs_until) return;
  extras().runs_on = true;
  own_deadline_ = *runs_until;
  terms_.deadline = never;
}

bool Call::pass_rate_limit(Instant now) {
  if (now >= deadline()) [[unlikely]]
    return stop(Reason::timeout, now);
  if (terms_.has_fallback && pipeline_.fallback_.is_forced_on(now)) [[unlikely]] {
    return stop(Reason::fallback_forced, now);
  }
  if (pipeline_.tenant_rate_limits_) [[unlikely]]
    return pass_tenants_rate_limit(now);
  return take_turn(pipeline_.rate_limiter_, now);
}

[[gnu::noinline]] bool Call::pass_tenants_rate_limit(Instant now) {
  return take_turn(*pipeline_.tenant_rate_limits_->find(terms_.tenant, now), now);
}

bool Call::take_turn(RateLimiter& limiter, Instant now) {
  const auto [granted, wait] = limiter.acquire(now, deadline() - now - Duration{1}, terms_.priority);
  if (granted && wait == Duration::zero()) [[likely]]
    return true;
  return granted ? wait_for_turn(wait, now) : refuse(Reason::rate_limited, wait, now);
}

[[gnu::noinline]] bool Call::wait_for_turn(Duration wait, Instant now) {
  if (pipeline_.observes(Reason::rate_limited)) return true;
  phase_ = Phase::pacing;
  due_ = after(now, wait);
  return false;
}

bool Call::pass_breaker(Instant now) {
  pass_ = pipeline_.breaker_.admit(now);
  return pass_ || refuse_at_breaker(now);
}

[[gnu::noinline]] bool Call::refuse_at_breaker(Instant now) {
  return refuse(Reason::breaker_open, pipeline_.breaker_.retry_after(now), now);
}

bool Call::pass_bulkhead(Instant now) {
  if (pipeline_.tenant_bulkheads_) [[unlikely]]
    return pass_tenants_bulkhead(now);
  permit_ = pipeline_.bulkhead_->try_acquire(terms_.priority);
  return permit_ || seek_permit(*pipeline_.bulkhead_, now);
}

[[gnu::noinline]] bool Call::pass_tenants_bulkhead(Instant now) {
  extras().tenant_bulkhead = pipeline_.tenant_bulkheads_->find(terms_.tenant, now);
  return seek_permit(*extras().tenant_bulkhead, now);
}

[[gnu::noinline]] bool Call::seek_permit(Bulkhead& bulkhead, Instant now) {
  if (Bulkhead::Permit permit = bulkhead.demand(terms_.priority, now))
    return take_permit(std::move(permit), now);
  if (!bulkhead.has_queue() || pipeline_.observes(Reason::bulkhead_full))
    return refuse(Reason::bulkhead_full, {}, now);
  phase_ = Phase::queueing;
  extras().waiter.emplace(bulkhead, waker_, now, terms_.priority);
  return wait_for_permit(now);
}

bool Call::wait_for_permit(Instant now) {
  Bulkhead::Waiter& waiter = *extras().waiter;
  // A call that starts later than this is unlikely to finish, and would only take a permit from one that can.
  const Instant too_late = deadline() == never ? never : deadline() - pipeline_.latency_.typical();
  if (Bulkhead::Permit permit = now < too_late ? waiter.take() : nullptr) {
    extras().waiter.reset();
    // The calls that held the permits may have opened the breaker meanwhile.
    return (breaker_still_allows(now) || refuse_at_breaker(now)) && take_permit(std::move(permit), now);
  }
  due_ = std::min(waiter.gives_up(), too_late);
  if (now < due_) return false;
  waiter.give_up();
  return stop(now >= too_late ? Reason::timeout : Reason::bulkhead_full, now);
}

/// A tenant's permit must be matched by one from the total.
bool Call::take_permit(Bulkhead::Permit permit, Instant now) {
  if (pipeline_.tenant_bulkheads_) {
    extras().tenant_permit = std::exchange(permit, pipeline_.bulkhead_->try_acquire(terms_.priority));
  }
  permit_ = std::move(permit);
  return permit_ || refuse(Reason::bulkhead_full, {}, now);
}

Action Call::enter(Instant now) {
  if (pipeline_.retry_budget_ != nullptr) pipeline_.retry_budget_->deposit(now);
  phase_ = Phase::trying;
  return launch(now);
}

/// A stage that only observes lets the call pass all the same.
[[gnu::noinline]] bool Call::refuse(Reason reason, Duration retry_after, Instant now) {
  if (pipeline_.observes(reason)) {
    pipeline_.meter_.count(&Meter::Tallies::would_refuse, reason);
    pipeline_.announce({.kind = Event::Kind::would_refuse, .reason = reason});
    return true;
  }
  ending_.retry_after = retry_after;
  return stop(reason, now);
}

bool Call::stop(Reason reason, Instant now) {
  decide(reason, now);
  return false;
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
