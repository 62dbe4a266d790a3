#include "ballast/core/call.hpp"

namespace ballast {
namespace {

using namespace std::chrono_literals;

constexpr Duration stream_after = 1s;

// An abandoned attempt is taken for a hang once it has outlasted both of these.
constexpr Duration shortest_hang = 1s;
constexpr double p99s_per_hang = 10;

// A hop below gives up a little before the deadline that it was told, or at once if that is very near.
constexpr Duration near_the_deadline = 100ms;
constexpr Duration very_near_deadline = 1s;

}  // namespace

/// The first attempt of a call without extras has succeeded: there is nothing to cancel and no past to weigh.
[[gnu::flatten]] void Call::succeed_plainly(Instant now) {
  Flight& only = flights_[0];
  const Duration took = now - only.began;
  only.state = Flight::State::vacant;
  pipeline_.note_success(took, now, random_);
  pass_.report({.failed = false, .slow = took > pipeline_.breaker_.slow_call()}, now);
  // Neighbours are stored together, because they are loaded together.
  ending_.reason = Reason::ok;
  ending_.executed = Executed::maybe;
  ending_.attempts = ending_.decided_by = 1;
  count_call(Reason::ok, 1, now);
}

[[gnu::noinline]] void Call::settle(std::uint32_t attempt, Outcome outcome, Instant now) {
  Flight* flight = find(attempt);
  if (flight == nullptr) return;
  resume(now);
  Extras& more = extras();
  if (flight->state == Flight::State::committed) {
    if (more.evidence) more.evidence->failed = is_failure(outcome.reason);
    const Reason as_committed = more.degraded ? Reason::overloaded : ending_.reason;
    flight->lease.report(is_failure(outcome.reason) ? outcome.reason : as_committed, more.winning_latency,
                         now);
    flight->state = Flight::State::vacant;
    give_evidence(now);
  } else if (is_healthy(outcome.reason) && !outcome.transient) {
    flight->lease.report(outcome.reason, between(flight->began, now), now);
    flight->state = Flight::State::vacant;
    succeed(*flight, outcome.reason, now);
  } else {
    more.hedge_permits = {};  // at most one attempt is left
    const bool lost_tie = outcome.reason == Reason::cancelled && flight->plan.is_tied();
    if (lost_tie && more.tie_unbroken) pipeline_.meter_.count(&Meter::Tallies::ties_broken);
    if (lost_tie || (is_refusal(outcome.reason) && attempt == more.hedge)) return withdraw(*flight, now);
    fail(*flight, outcome, now);
  }
}

void Call::committed(std::uint32_t attempt, Reason reason, Instant now, Quality quality) {
  Flight* flight = find(attempt);
  if (flight == nullptr || !flight->is_running()) return;
  resume(now);
  extras().degraded = quality == Quality::degraded;
  flight->state = Flight::State::committed;
  succeed(*flight, reason, now);
}

void Call::cancel(Instant now) {
  if (phase_ >= Phase::decided) {
    for (const Flight& flight : flights_) {
      if (flight.state == Flight::State::committed) settle(flight.plan.number, Outcome::success(), now);
    }
    return;
  }
  resume(now);
  ending_.decided_by = 0;
  decide(Reason::cancelled, now);
}

void Call::become_stream(Instant now) {
  for (const Flight& flight : flights_) {
    if (flight.state != Flight::State::committed) continue;
    settle(flight.plan.number, Outcome::success(), now);
    extras().hedge_permits = {};
    trade_permit();
  }
}

void Call::trade_permit() {
  if (Bulkhead::Permit place = pipeline_.streams_->try_acquire()) {
    permit_ = std::move(place);
    extras().tenant_permit.reset();
  }
}

void Call::succeed(Flight& flight, Reason reason, Instant now) {
  Extras& more = extras();
  more.winning_latency = between(flight.began, now);
  if (reason == Reason::ok && !more.degraded) pipeline_.note_success(more.winning_latency, now, random_);
  teach_limits(flight, reason, now);
  const Duration busy = more.busy_before + between(more.busy_since, now);
  more.evidence = {.failed = false, .slow = busy > pipeline_.breaker_.slow_call()};
  // Leaving out the attempt that a hedge overtook would lower the percentile that hedges start at.
  if (const Flight* loser = running(); loser != nullptr && loser->began < flight.began) {
    pipeline_.latency_.record(between(loser->began, now), now, random_);
  }
  ending_.executed = Executed::maybe;
  ending_.decided_by = flight.plan.number;
  ending_.retry_after = {};
  decide(reason, now);
}

void Call::fail(Flight& flight, Outcome outcome, Instant now) {
  Extras& more = extras();
  if (flight.state == Flight::State::connecting) outcome.executed = Executed::no;
  // A callee that was stopped at its deadline reports that in its own words.
  if (now >= flight.plan.deadline && outcome.reason != Reason::timeout && !is_refusal(outcome.reason) &&
      outcome.executed == Executed::maybe) {
    outcome = Outcome::timed_out();
  }
  if (outcome.reason == Reason::unreachable)
    more.visits.note(flight.plan.endpoint, Visits::Kind::unreachable);
  if (outcome.reason == Reason::overloaded && pipeline_.hedger_) pipeline_.hedger_->note_overload(now);
  ending_.reason = outcome.reason;

  const Duration busy = more.busy_before + between(more.busy_since, now);
  const bool routine = outcome.stale_connection && may_resend_for_free(outcome);
  if (outcome.executed == Executed::no) flight.state = Flight::State::connecting;
  if (routine || is_refusal(outcome.reason)) {
    land(flight, Reason::out_of_resources, now);
  } else if (outcome.reason == Reason::cancelled || was_hurried(flight, outcome, now)) {
    abandon(flight, now);
  } else {
    land(flight, outcome.reason, now);
    more.evidence.reset();
    if (outcome.reason != Reason::overloaded && !was_shed(outcome, now)) {
      more.evidence = {.failed = is_failure(outcome.reason), .slow = busy > pipeline_.breaker_.slow_call()};
    }
  }
  ending_.decided_by = flight.plan.number;
  ending_.retry_after = outcome.retry_after;
  more.last_failure = outcome;

  if (running() != nullptr) return;  // an error never wins while another attempt can still succeed
  more.busy_before = busy;
  follow_up(outcome, now);
}

/// A service whose own dependency sheds a call reports that as any error. While other calls succeed, that is
/// the likely cause.
bool Call::was_shed(const Outcome& outcome, Instant now) const {
  return terms_.priority == Priority::sheddable && outcome.reason == Reason::failed &&
         pipeline_.latency_.is_fresh(now);
}

/// Whether the attempt failed only because the caller's deadline is shorter than the policy's.
bool Call::was_hurried(const Flight& flight, const Outcome& outcome, Instant now) const {
  if (terms_.deadline >= own_deadline_) return false;
  if (outcome.reason == Reason::unreachable) {
    return now >= flight.plan.connect_deadline &&
           now < pipeline_.connect_deadline(flight.began, own_deadline_);
  }
  if (flight.plan.deadline != terms_.deadline || !is_failure(outcome.reason)) return false;
  const Duration given = between(flight.began, terms_.deadline);
  const Duration left = between(now, terms_.deadline);
  if (outcome.reason == Reason::timeout)
    return outcome.turned_away || left <= given / 2 || given < very_near_deadline;
  // Hops below may have reserved part of the time, and reported the rest running out as an error.
  const bool too_short = given / 2 < pipeline_.latency_.p99().value_or(pipeline_.latency_.typical());
  return (too_short && left <= given / 2) || left <= std::min(near_the_deadline, given - (given / 8));
}

/// An attempt that nobody waits for says nothing about the dependency, unless it has hung.
void Call::abandon(Flight& flight, Instant now) {
  const Duration took = between(flight.began, now);
  const std::optional<Duration> p99 = pipeline_.latency_.p99();
  const bool hung = took > pipeline_.breaker_.slow_call() ||
                    (p99 && took > shortest_hang && took > scaled(*p99, p99s_per_hang));
  if (hung && !is_healthy(ending_.reason)) extras().evidence = {.failed = false, .slow = true};
  land(flight, Reason::cancelled, now);
}

void Call::land(Flight& flight, Reason reason, Instant now) {
  if (flight.state == Flight::State::sent) {
    ending_.executed = Executed::maybe;
    teach_limits(flight, reason, now);
  } else if (flight.plan.is_tied()) {
    extras().tie_unbroken = false;
  }
  flight.lease.report(reason, between(flight.began, now), now);
  flight.state = Flight::State::vacant;
}

void Call::teach_limits(const Flight& flight, Reason reason, Instant now) {
  if (!pipeline_.has_adaptive_limit_ || is_refusal(reason)) return;
  if (reason == Reason::overloaded && terms_.priority == Priority::sheddable)
    return;  // there is room for others
  const Bulkhead::Permit& permit = extras().tenant_bulkhead ? extras().tenant_permit : permit_;
  if (permit) permit->observe({.reason = reason, .took = between(flight.began, now)}, now);
}

[[gnu::noinline]] void Call::decide(Reason reason, Instant now) {
  ending_.reason = reason;
  bool streaming = false;
  for (Flight& flight : flights_) {
    streaming |= flight.state == Flight::State::committed;
    if (!flight.is_running()) continue;
    const bool known_to_driver = flight.state != Flight::State::planned;
    static_cast<void>(extras());  // so that `next` looks for dropped attempts
    abandon(flight, now);
    if (known_to_driver) flight.state = Flight::State::dropped;
  }
  due_ = streaming ? std::min(after(now, stream_after), own_deadline_) : never;
  if (!streaming) give_evidence(now);
  if (extras_) {
    extras_->waiter.reset();
    if (extras_->hedge != 0) judge_race(now);
  }
  count_call(reason, ending_.attempts, now);
}

void Call::count_call(Reason reason, std::uint32_t attempts, Instant now) {
  phase_ = Phase::decided;
  const Duration took = now - arrived_;
  pipeline_.meter_.count_call(reason, attempts, took);
  if (pipeline_.hearing_ == Pipeline::Hearing::everything)
    pipeline_.announce({.kind = Event::Kind::call_ended, .reason = reason, .time = took});
}

void Call::give_evidence(Instant now) {
  if (extras_ && extras_->evidence) pass_.report(*extras_->evidence, now);
  pass_ = {};
  due_ = never;
}

}  // namespace ballast
