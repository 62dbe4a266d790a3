#include "ballast/core/call.hpp"
#include "ballast/core/retry/allowance.hpp"

namespace ballast {

Call::Extras::~Extras() = default;

[[gnu::noinline]] Call::Extras& Call::make_extras() {
  return extras_.emplace(ending_.attempts > 0 ? flights_[0].began : arrived_);
}

[[gnu::noinline]] Action Call::carry_on(Instant now) {
  if (phase_ < Phase::trying) return approach(now);
  if (phase_ == Phase::trying) expire(now);
  const auto is_dropped = [](const Flight& flight) { return flight.state == Flight::State::dropped; };
  if (phase_ == Phase::trying && now >= due_ && extras().paused_at == never &&
      std::ranges::none_of(flights_, is_dropped)) {
    if (Flight* first = running()) {
      hedge(*first, now);
    } else if (extras().resendable && breaker_still_allows(now)) {  // either may have changed in the backoff
      pipeline_.meter_.count(&Meter::Tallies::retries);
      return launch(now);
    } else {
      refuse_retry(extras().resendable ? NoRetry::breaker : NoRetry::unsafe, now);
    }
  }
  return wind_down(now);
}

/// Tells the driver of the attempts that were dropped or planned, and then finishes if the call is decided.
[[gnu::noinline]] Action Call::wind_down(Instant now) {
  for (std::uint8_t slot = 0; slot < slots; ++slot) {
    Flight::State& state = flights_[slot].state;
    if (state == Flight::State::dropped) {
      state = Flight::State::vacant;
      return {.kind = Action::Kind::cancel_attempt, .slot = slot};
    }
    if (state == Flight::State::planned) {
      state = Flight::State::sent;
      return {.kind = Action::Kind::start_attempt, .slot = slot};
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
  const bool paused = extras_ && extras_->paused_at != never;
  Instant wake = terms_.deadline_pauses ? never : terms_.deadline;
  if (!paused) wake = std::min({due_, deadline(), extras_ ? std::ranges::min(extras_->overdue_at) : never});
  for (const Flight& flight : flights_) {
    // Connecting does not wait for the caller, so its timeout runs on through a pause.
    const bool timed = paused ? flight.state == Flight::State::connecting : flight.is_running();
    if (timed) wake = std::min(wake, flight.limit());
  }
  return wake;
}

/// Starts an attempt while no other runs.
Action Call::launch(Instant now) {
  Flight& flight = flights_[0];
  take_off(flight, now);
  flight.state = Flight::State::sent;
  if (ending_.executed == Executed::no) {
    flight.plan.retries_lent = Allowance::of(pipeline_.retries_wanted_, terms_).lent;
  }
  due_ = never;
  if (extras_ || !pipeline_.is_plain_) [[unlikely]]
    plan_in_detail(flight, now);
  return {.kind = Action::Kind::start_attempt, .slot = 0};
}

void Call::take_off(Flight& flight, Instant now) {
  const Instant ends = deadline();
  const Instant attempt_ends = std::min(ends, after(now, pipeline_.attempt_timeout_));
  std::construct_at(&flight.began, now);
  AttemptPlan& plan = *std::construct_at(&flight.plan);
  plan.number = ++ending_.attempts;
  plan.deadline = attempt_ends;
  plan.connect_deadline = std::min(attempt_ends, pipeline_.connect_deadline(now, ends));
}

[[gnu::noinline]] void Call::plan_in_detail(Flight& flight, Instant now) {
  Extras& more = extras();
  AttemptPlan& plan = flight.plan;
  more.busy_since = now;
  plan.fresh_connection = plan.number > 1;
  if (more.runs_on) plan.deadline = deadline();
  if (terms_.safety == Safety::write) {  // it keeps no retries, so its own come out of those that it lends
    plan.retries_lent -=
        static_cast<std::uint8_t>(std::min<std::uint32_t>(plan.retries_lent, more.counted_retries));
  }
  if (pipeline_.balancer_ != nullptr) {
    flight.lease = pipeline_.balancer_->choose(now, random_, more.visits);
    plan.endpoint = flight.lease.endpoint();
    plan.fresh_connection =
        more.resent_on_new_connection || more.visits.of(plan.endpoint) != Visits::Kind::none;
    more.visits.note(plan.endpoint, Visits::Kind::tried);
  }
  if (plan.number == 1 && pipeline_.tenant_budgets_) {
    more.tenant_budget = pipeline_.tenant_budgets_->find(terms_.tenant, now);
    more.tenant_budget->deposit(now);
  }
  limit_adaptively(0, now);
  if (pipeline_.hedger_) schedule_hedge(flight, now);
}

void Call::expire(Instant now) {
  if (now < next_wake()) return;
  resume(now);
  for (std::size_t slot = 0; slot < slots; ++slot) {
    Flight& flight = flights_[slot];
    const bool overdue = now >= extras().overdue_at[slot];
    if (overdue) extras().overdue_at[slot] = never;
    if (!flight.is_running()) continue;
    // An adaptive timeout is only a guess, so it ends an attempt only if another can take its place.
    const bool cut = overdue && is_worth_cutting(now, now);
    if (now < flight.limit() && !cut) continue;
    const bool known_to_driver = flight.state != Flight::State::planned;
    fail(flight, flight.state == Flight::State::sent ? Outcome::timed_out() : Outcome::never_sent(), now);
    if (known_to_driver) flight.state = Flight::State::dropped;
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
  if (Flight* flight = find(attempt); flight != nullptr && flight->is_running()) {
    flight->state = Flight::State::sent;
  }
}

void Call::pause(Instant now) {
  if (running() != nullptr && extras().paused_at == never) extras().paused_at = now;
}

void Call::resume(Instant now) {
  if (!extras_ || extras_->paused_at == never) return;
  const Duration paused = between(std::exchange(extras_->paused_at, never), now);
  for (Instant* time : {&own_deadline_, &due_, &extras_->busy_since}) *time = after(*time, paused);
  for (Instant& time : extras_->overdue_at) time = after(time, paused);
  if (terms_.deadline_pauses) terms_.deadline = after(terms_.deadline, paused);
  for (Flight& flight : flights_) {
    if (!flight.is_running()) continue;
    flight.began += paused;
    flight.plan.deadline = std::min(after(flight.plan.deadline, paused), terms_.deadline);
  }
}

Call::Flight* Call::find(std::uint32_t attempt) {
  for (Flight& flight : flights_) {
    const bool live = flight.is_running() || flight.state == Flight::State::committed;
    if (live && flight.plan.number == attempt) return &flight;
  }
  return nullptr;
}

Call::Flight* Call::running() {
  auto* const flight = std::ranges::find_if(flights_, [](const Flight& one) { return one.is_running(); });
  return flight == flights_.end() ? nullptr : flight;
}

}  // namespace ballast
