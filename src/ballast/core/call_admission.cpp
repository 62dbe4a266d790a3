#include "ballast/core/call.hpp"

namespace ballast {

void Call::admit(Instant now) {
  if (now >= deadline()) decide(Reason::timeout, now);
  if (phase_ == Phase::arriving) pass_rate_limit(now);
  if (phase_ == Phase::pacing && now >= due_) pass_breaker_and_bulkhead(now);
  if (phase_ == Phase::queueing) wait_for_permit(now);
}

void Call::pass_rate_limit(Instant now) {
  const Turn turn = pipeline_.rate_limiter_.acquire(now, between(now, deadline()) - Duration{1});
  if (!turn.granted) {
    ending_.retry_after = turn.wait;
    decide(Reason::rate_limited, now);
    return;
  }
  phase_ = Phase::pacing;
  due_ = after(now, turn.wait);
}

void Call::pass_breaker_and_bulkhead(Instant now) {
  pass_ = pipeline_.breaker_.admit(now);
  if (!pass_) {
    refuse_at_breaker(now);
    return;
  }
  permit_ = pipeline_.bulkhead_.try_acquire();
  if (permit_) {
    enter(now);
  } else if (pipeline_.bulkhead_.has_queue()) {
    phase_ = Phase::queueing;
    due_ = waiter_.emplace(pipeline_.bulkhead_, waker_, now).gives_up();
  } else {
    decide(Reason::bulkhead_full, now);
  }
}

[[gnu::cold, gnu::noinline]] void Call::wait_for_permit(Instant now) {
  if (waiter_) permit_ = waiter_->take();
  if (!permit_) {
    if (now >= due_) decide(Reason::bulkhead_full, now);
    return;
  }
  waiter_.reset();
  // The calls that held the permits may have opened the breaker meanwhile.
  if (breaker_still_allows(now)) {
    enter(now);
  } else {
    refuse_at_breaker(now);
  }
}

[[gnu::noinline]] bool Call::breaker_still_allows(Instant now) {
  Breaker& breaker = pipeline_.breaker_;
  return breaker.is_closed() || (pass_.is_probe() && breaker.status(now).state == BreakerState::half_open);
}

[[gnu::noinline]] void Call::refuse_at_breaker(Instant now) {
  ending_.retry_after = pipeline_.breaker_.retry_after(now);
  decide(Reason::breaker_open, now);
}

void Call::enter(Instant now) {
  if (pipeline_.retry_budget_ != nullptr) pipeline_.retry_budget_->deposit(now);
  phase_ = Phase::trying;
  due_ = now;
}

}  // namespace ballast
