#include "ballast/core/call.hpp"

namespace ballast {
namespace {

using namespace std::chrono_literals;

constexpr Duration stream_after = 1s;

// An abandoned attempt is taken for a hang once it has outlasted both of these.
constexpr Duration shortest_hang = 1s;
constexpr double p99s_per_hang = 10;

Instant connect_limit(Instant start, Duration connect_timeout, Instant deadline) {
  return after(start, std::min(connect_timeout, between(start, deadline) / 3));
}

}  // namespace

// The path of a call that succeeds at once is inlined into `approach` and `attempt_ended`. What it does
// not need is marked `noinline`, here and in the stages.
Action Call::next(Instant now) {
  if (phase_ < Phase::trying) return approach(now);
  return phase_ == Phase::trying ? carry_on(now) : wind_down(now);
}

[[gnu::flatten, gnu::noinline]] Action Call::approach(Instant now) {
  admit(now);
  if (phase_ == Phase::trying) [[likely]]
    return launch(now);
  return wind_down(now);
}

[[gnu::noinline]] Action Call::carry_on(Instant now) {
  expire(now);
  const auto is_dropped = [](const Flight& flight) { return flight.state == Flight::State::dropped; };
  if (phase_ == Phase::trying && now >= due_ && std::ranges::none_of(flights_, is_dropped)) {
    // Things may have changed during the backoff.
    if (resendable_ && breaker_still_allows(now)) return launch(now);
    refuse_retry(resendable_ ? NoRetry::breaker : NoRetry::unsafe, now);
  }
  return wind_down(now);
}

/// Cancels the attempts that were dropped, and then finishes if the call is decided.
Action Call::wind_down(Instant now) {
  for (std::uint8_t slot = 0; slot < slots; ++slot) {
    if (flights_[slot].state == Flight::State::dropped) {
      flights_[slot].state = Flight::State::vacant;
      return {.kind = Action::Kind::cancel_attempt, .slot = slot};
    }
  }
  if (phase_ == Phase::decided) {
    phase_ = Phase::finished;
    return {.kind = Action::Kind::finish};
  }
  if (phase_ == Phase::finished && now >= due_) become_stream(now);
  return {};
}

Instant Call::next_wake() const {
  if (phase_ >= Phase::decided) return due_;
  const bool paused = paused_at_ != never;
  Instant wake = paused ? callers_deadline_ : std::min(due_, deadline());
  for (const Flight& flight : flights_) {
    // Connecting does not wait for the caller, so its timeout runs on through a pause.
    const bool timed = paused ? flight.state == Flight::State::connecting : flight.is_running();
    if (timed) wake = std::min(wake, flight.limit());
  }
  return wake;
}

Action Call::launch(Instant now) {
  const std::uint8_t slot = flights_[0].state == Flight::State::vacant ? 0 : 1;
  const PolicySettings& settings = pipeline_.settings();
  if (ending_.attempts == 0 || !any_running()) busy_since_ = now;
  if (ending_.attempts > 0) pipeline_.meter_.count(&Meter::Tallies::retries);

  Flight& flight = flights_[slot];
  AttemptPlan& plan = flight.plan;
  flight.state = Flight::State::sent;
  flight.began = now;
  plan.number = ++ending_.attempts;
  plan.deadline =
      std::min(deadline(), settings.retry.enabled ? after(now, settings.retry.attempt_timeout) : never);
  plan.connect_deadline = std::min(plan.deadline, connect_limit(now, settings.connect_timeout, deadline()));
  plan.fresh_connection = plan.number > 1;
  if (pipeline_.balancer_ != nullptr) {
    flight.lease = pipeline_.balancer_->choose(now, random_, visits_);
    plan.endpoint = flight.lease.endpoint();
    plan.fresh_connection = resent_on_new_connection_ || visits_.of(plan.endpoint) != Visits::Kind::none;
    visits_.note(plan.endpoint, Visits::Kind::tried);
  }
  due_ = never;
  return {.kind = Action::Kind::start_attempt, .slot = slot};
}

[[gnu::noinline]] void Call::expire(Instant now) {
  if (paused_at_ != never && now < next_wake()) return;
  resume(now);
  for (Flight& flight : flights_) {
    if (!flight.is_running() || now < flight.limit()) continue;
    fail(flight, flight.state == Flight::State::connecting ? Outcome::never_sent() : Outcome::timed_out(),
         now);
    flight.state = Flight::State::dropped;
  }
  if (phase_ == Phase::trying && now >= deadline()) {
    ending_.decided_by = 0;
    decide(Reason::timeout, now);
  }
}

void Call::connecting(std::uint32_t attempt) {
  if (Flight* flight = find(attempt); flight != nullptr && flight->is_running()) {
    flight->state = Flight::State::connecting;
  }
}

void Call::sent(std::uint32_t attempt) {
  if (Flight* flight = find(attempt); flight != nullptr && flight->is_running())
    flight->state = Flight::State::sent;
}

void Call::committed(std::uint32_t attempt, Reason reason, Instant now) {
  Flight* flight = find(attempt);
  if (flight == nullptr || !flight->is_running()) return;
  resume(now);
  flight->state = Flight::State::committed;
  succeed(*flight, reason, now);
}

[[gnu::flatten]] void Call::attempt_ended(std::uint32_t attempt, const Outcome& outcome, Instant now) {
  Flight* flight = find(attempt);
  if (flight == nullptr) return;
  resume(now);
  if (flight->state == Flight::State::committed) {
    if (evidence_) evidence_->failed = is_failure(outcome.reason);
    flight->lease.report(is_failure(outcome.reason) ? outcome.reason : ending_.reason, winning_latency_, now);
    flight->state = Flight::State::vacant;
    give_evidence(now);
  } else if (is_healthy(outcome.reason)) {
    flight->lease.report(outcome.reason, between(flight->began, now), now);
    flight->state = Flight::State::vacant;
    succeed(*flight, outcome.reason, now);
  } else {
    fail(*flight, outcome, now);
  }
}

void Call::cancel(Instant now) {
  if (phase_ >= Phase::decided) {
    for (const Flight& flight : flights_) {
      if (flight.state == Flight::State::committed)
        attempt_ended(flight.plan.number, Outcome::success(), now);
    }
    return;
  }
  resume(now);
  ending_.decided_by = 0;
  decide(Reason::cancelled, now);
}

void Call::succeed(Flight& flight, Reason reason, Instant now) {
  winning_latency_ = between(flight.began, now);
  if (reason == Reason::ok) pipeline_.latency_.record(winning_latency_, now, random_);
  evidence_ = {.failed = false,
               .slow = busy_before_ + between(busy_since_, now) > pipeline_.breaker_.slow_call()};
  ending_.executed = Executed::maybe;
  ending_.decided_by = flight.plan.number;
  ending_.retry_after = {};
  decide(reason, now);
}

[[gnu::cold, gnu::noinline]] void Call::fail(Flight& flight, Outcome outcome, Instant now) {
  if (flight.state == Flight::State::connecting) outcome.executed = Executed::no;
  // A callee that was stopped at its deadline reports that in its own words.
  if (now >= flight.plan.deadline && outcome.reason != Reason::timeout && !is_refusal(outcome.reason) &&
      outcome.executed == Executed::maybe) {
    outcome = Outcome::timed_out();
  }
  if (outcome.reason == Reason::unreachable) visits_.note(flight.plan.endpoint, Visits::Kind::unreachable);

  ending_.reason = outcome.reason;

  const Duration busy = busy_before_ + between(busy_since_, now);
  const bool routine = outcome.stale_connection && may_resend_for_free(outcome);
  if (outcome.executed == Executed::no) flight.state = Flight::State::connecting;
  if (routine || is_refusal(outcome.reason)) {
    land(flight, Reason::cancelled, now);
  } else if (outcome.reason == Reason::cancelled || was_hurried(flight, outcome, now)) {
    abandon(flight, now);
  } else {
    land(flight, outcome.reason, now);
    evidence_.reset();
    if (is_failure(outcome.reason))
      evidence_ = {.failed = true, .slow = busy > pipeline_.breaker_.slow_call()};
  }
  ending_.decided_by = flight.plan.number;
  ending_.retry_after = outcome.retry_after;

  if (any_running()) return;  // an error never wins while another attempt can still succeed
  busy_before_ = busy;
  follow_up(outcome, now);
}

/// Whether the attempt ran out of time only because the caller's deadline is shorter than the policy's.
bool Call::was_hurried(const Flight& flight, const Outcome& outcome, Instant now) const {
  if (callers_deadline_ >= own_deadline_) return false;
  if (outcome.reason == Reason::timeout) return flight.plan.deadline == callers_deadline_;
  return outcome.reason == Reason::unreachable && now >= flight.plan.connect_deadline &&
         now < connect_limit(flight.began, pipeline_.settings().connect_timeout, own_deadline_);
}

/// An attempt that nobody waits for says nothing about the dependency, unless it has hung.
[[gnu::cold, gnu::noinline]] void Call::abandon(Flight& flight, Instant now) {
  const Duration took = between(flight.began, now);
  const std::optional<Duration> p99 = pipeline_.latency_.p99();
  const bool hung = took > pipeline_.breaker_.slow_call() ||
                    (p99 && took > shortest_hang && took > scaled(*p99, p99s_per_hang));
  if (hung && !is_healthy(ending_.reason)) evidence_ = {.failed = false, .slow = true};
  land(flight, Reason::cancelled, now);
}

void Call::land(Flight& flight, Reason reason, Instant now) {
  if (flight.state == Flight::State::sent) ending_.executed = Executed::maybe;
  flight.lease.report(reason, between(flight.began, now), now);
  flight.state = Flight::State::vacant;
}

void Call::decide(Reason reason, Instant now) {
  ending_.reason = reason;
  phase_ = Phase::decided;
  waiter_.reset();
  bool streaming = false;
  for (Flight& flight : flights_) {
    streaming |= flight.state == Flight::State::committed;
    if (!flight.is_running()) continue;
    abandon(flight, now);
    flight.state = Flight::State::dropped;
  }
  due_ = streaming ? std::min(after(now, stream_after), own_deadline_) : never;
  if (!streaming) give_evidence(now);

  const Duration took = between(arrived_, now);
  pipeline_.meter_.count_call(reason, ending_.attempts, took);
  if (pipeline_.listener_)
    pipeline_.announce({.kind = Event::Kind::call_ended, .reason = reason, .time = took});
}

void Call::give_evidence(Instant now) {
  if (evidence_) pass_.report(*evidence_, now);
  pass_ = {};
  due_ = never;
}

[[gnu::cold, gnu::noinline]] void Call::become_stream(Instant now) {
  for (Flight& flight : flights_) {
    if (flight.state != Flight::State::committed) continue;
    attempt_ended(flight.plan.number, Outcome::success(), now);
    if (Bulkhead::Permit place = pipeline_.streams_.try_acquire()) permit_ = std::move(place);
  }
}

void Call::pause(Instant now) {
  if (any_running() && paused_at_ == never) paused_at_ = now;
}

void Call::resume(Instant now) {
  if (paused_at_ == never) [[likely]]
    return;
  const Duration paused = between(std::exchange(paused_at_, never), now);
  own_deadline_ = after(own_deadline_, paused);
  busy_since_ += paused;
  for (Flight& flight : flights_) {
    flight.began += paused;
    flight.plan.deadline = std::min(after(flight.plan.deadline, paused), callers_deadline_);
  }
}

Call::Flight* Call::find(std::uint32_t attempt) {
  for (Flight& flight : flights_) {
    const bool live = flight.is_running() || flight.state == Flight::State::committed;
    if (live && flight.plan.number == attempt) return &flight;
  }
  return nullptr;
}

bool Call::any_running() const {
  return std::ranges::any_of(flights_, [](const Flight& flight) { return flight.is_running(); });
}

}  // namespace ballast
