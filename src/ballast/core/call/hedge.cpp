#include "ballast/core/call.hpp"

namespace ballast {

void Call::schedule_hedge(Flight& first, Instant now) {
  Hedger& hedger = *pipeline_.hedger_;
  // A late copy of anything but a read could overwrite newer data.
  if (terms_.safety != Safety::read_only || !terms_.may_overlap || extras().hedge != 0) return;
  if (first.plan.number == 1) hedger.budget().deposit(now);
  if (hedger.is_tied()) return hedge(first, now);
  if (const std::optional<Duration> delay = hedger.delay(pipeline_.latency_)) due_ = after(now, *delay);
}

void Call::hedge(Flight& first, Instant now) {
  due_ = never;
  Extras& more = extras();
  if (!more.resendable) return;
  Flight& second = flights_[1];
  if (const std::optional<NoHedge> cause = claim_hedge(first, second, now)) {
    more.hedge_permits = {};
    second.lease = {};
    return pipeline_.meter_.count(&Meter::Tallies::hedges_refused, *cause);
  }
  take_off(second, now);
  second.state = Flight::State::planned;
  second.plan.endpoint = second.lease.endpoint();
  second.plan.role = AttemptPlan::Role::hedge;
  limit_adaptively(1, now);
  more.hedge = second.plan.number;
  more.visits.note(second.plan.endpoint, Visits::Kind::tried);
  if (pipeline_.hedger_->is_tied()) {
    first.plan.role = AttemptPlan::Role::tie_leader;
    second.plan.role = AttemptPlan::Role::tie_follower;
    more.tie_id = random_.bits();
    more.tie_unbroken = true;
  }
  pipeline_.meter_.count(&Meter::Tallies::hedges);
  pipeline_.announce({.kind = Event::Kind::hedge_started, .time = between(first.began, now)});
}

/// Gets the permits, the endpoint and the token that a hedge needs, or says which it could not get.
std::optional<NoHedge> Call::claim_hedge(Flight& first, Flight& second, Instant now) {
  Hedger& hedger = *pipeline_.hedger_;
  Extras& more = extras();
  if (!breaker_allows_more()) return NoHedge::breaker;
  if (between(now, deadline()) <= pipeline_.latency_.typical()) return NoHedge::deadline;
  if (const std::optional<NoHedge> cause = hedger.objection(now, random_, terms_.priority)) return cause;

  // As the first thing to shed, a hedge never takes the last permits, nor overtakes a queue.
  auto& [permit, tenants_permit] = more.hedge_permits;
  permit = pipeline_.bulkhead_->try_acquire(Priority::sheddable);
  if (more.tenant_bulkhead) tenants_permit = more.tenant_bulkhead->try_acquire(Priority::sheddable);
  if (!permit || (more.tenant_bulkhead && !tenants_permit)) return NoHedge::load;
  if (pipeline_.balancer_ != nullptr) {
    second.lease = pipeline_.balancer_->choose_rival(first.plan.endpoint, now, random_, more.visits);
    if (!second.lease) return NoHedge::endpoint;
  }
  // A tied copy costs a token only if it turns out to have run as well.
  if (!hedger.is_tied() && !hedger.budget().withdraw(now, terms_.priority)) return NoHedge::budget;
  return std::nullopt;
}

Tie Call::tie(std::size_t slot) const {
  return {.id = extras_ ? extras_->tie_id : 0, .twin_endpoint = flights_.at(1 - slot).plan.endpoint};
}

/// One of two copies never ran: its twin left the queue first, or the driver had no room for it. The call
/// goes on as if there had been only the other.
void Call::withdraw(Flight& copy, Instant now) {
  Extras& more = extras();
  more.tie_unbroken = false;
  copy.lease = {};
  copy.state = Flight::State::vacant;
  if (running() != nullptr) return;

  const Outcome outcome = more.last_failure.value_or(Outcome::connection_lost());
  ending_.reason = outcome.reason;
  more.busy_before += between(more.busy_since, now);
  follow_up(outcome, now);
}

void Call::judge_race(Instant now) {
  Hedger& hedger = *pipeline_.hedger_;
  if (extras().tie_unbroken) hedger.budget().charge(now);
  if (!is_healthy(ending_.reason)) return;
  const bool won = ending_.decided_by == extras().hedge;
  hedger.record(won);
  if (won) pipeline_.meter_.count(&Meter::Tallies::hedges_won);
}

}  // namespace ballast
