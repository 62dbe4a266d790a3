#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "ballast/core/call/terms.hpp"
#include "ballast/core/pipeline.hpp"
#include "ballast/core/retry/backoff.hpp"

namespace ballast {

/// One call through a pipeline:
/// rate limit → breaker → bulkhead → timeout → retry and hedge → choice of endpoint.
///
/// It is a state machine with one owner, no payload and no I/O. Its driver must:
///  1. take actions from `next()` until it says `wait`;
///  2. do so again after each event that it reports, after the waker fires, and at `next_wake()`;
///  3. keep the Call until all its work has really ended, because it holds the bulkhead's permit.
/// Events about an attempt that has ended or was cancelled are ignored. Time must not run backwards.
class Call : Pinned {
 public:
  static constexpr std::size_t slots = 2;

  /// `waker` is used only while the call queues for a permit.
  [[gnu::always_inline]] Call(Pipeline& pipeline, const CallTerms& terms, Waker& waker, Instant now,
                              std::uint64_t seed)
      : pipeline_{pipeline},
        waker_{waker},
        random_{seed},
        terms_{adjusted(terms, pipeline.settings(), now)},
        arrived_{now},
        own_deadline_{after(now, pipeline.settings().timeout)} {}

  [[gnu::always_inline]] ~Call() = default;

  [[nodiscard]] Action next(Instant now) {
    if (phase_ == Phase::arriving) return arrive(now);
    if (phase_ != Phase::decided || extras_) return carry_on(now);
    phase_ = Phase::finished;
    return {.kind = Action::Kind::finish};
  }
  [[nodiscard]] Instant next_wake() const;

  [[nodiscard]] const AttemptPlan& plan(std::size_t slot) const { return flights_[slot].plan; }
  /// Of an attempt whose plan is tied.
  [[nodiscard]] Tie tie(std::size_t slot) const;
  [[nodiscard]] const Ending& ending() const { return ending_; }
  [[nodiscard]] Instant deadline() const { return std::min(own_deadline_, terms_.deadline); }
  /// Nothing that happens to an attempt can change the ending any more.
  [[nodiscard]] bool is_decided() const { return phase_ >= Phase::decided; }
  [[nodiscard]] Priority priority() const { return terms_.priority; }

  /// Before the first `next`: has the call stop between the bulkhead and its first attempt, where its driver
  /// can claim a key. So the stages shield the store, and nothing is claimed for a call that they refuse.
  void use_gate();
  [[nodiscard]] bool is_at_gate() const { return phase_ == Phase::at_gate; }
  /// With `runs_until`, no timeout or caller's deadline ends the call before then.
  void open_gate(std::optional<Instant> runs_until = {});
  void shut_gate(Instant now) { decide(Reason::withheld, now); }

  /// An attempt counts as sent from its start, unless its driver reports this. Until `sent`, the connect
  /// timeout applies.
  void connecting(std::uint32_t attempt);
  void sent(std::uint32_t attempt);

  /// The head of a healthy reply has come, and its body follows. The call finishes with this attempt, whose
  /// end is still to be reported: a body that breaks off counts against the dependency.
  void committed(std::uint32_t attempt, Reason reason, Instant now, Quality quality = Quality::full);

  void attempt_ended(std::uint32_t attempt, const Outcome& outcome, Instant now) {
    const bool plain = !extras_ && attempt == 1 && flights_[0].state == Flight::State::sent;
    if (plain && outcome.reason == Reason::ok) [[likely]]
      return succeed_plainly(now);
    settle(attempt, outcome, now);
  }

  /// The caller has left.
  void cancel(Instant now);

  /// The request can no longer be reproduced, so no further attempt may start.
  void forbid_resending() { extras().resendable = false; }

  /// Stops the policy's timeouts and slow-call clock while the driver waits for the caller itself. Only a
  /// running attempt can be paused, and its end lifts the pause.
  void pause(Instant now);
  void resume(Instant now);

  /// The reply is a long-lived stream: its result is counted now, and it trades its bulkhead permit for
  /// one of `max_streams` if there is one. This happens by itself to a reply that flows for a second.
  void become_stream(Instant now);
  /// Only the trade, for a stream that has had no reply yet.
  void trade_permit();

 private:
  enum class Phase : std::uint8_t {
    arriving,
    nearing_gate,
    pacing,
    queueing,
    at_gate,
    let_in,
    trying,
    decided,
    finished
  };

  /// One attempt.
  struct Flight {
    enum class State : std::uint8_t { vacant, planned, connecting, sent, committed, dropped };

    Flight() {}  // NOLINT(modernize-use-equals-default)

    [[nodiscard]] bool is_running() const { return state >= State::planned && state <= State::sent; }
    [[nodiscard]] Instant limit() const {
      return state == State::connecting ? plan.connect_deadline : plan.deadline;
    }

    // These two are set on take-off.
    union {
      AttemptPlan plan;
    };
    union {
      Instant began;
    };
    Balancer::Lease lease;
    State state = State::vacant;
  };

  /// The state that a plain call which succeeds at once never needs, and so does not pay for.
  struct Extras : Pinned {
    explicit Extras(Instant first_attempt) : busy_since{first_attempt} {}
    ~Extras();
    std::shared_ptr<Bulkhead> tenant_bulkhead;
    std::shared_ptr<Budget> tenant_budget;
    Bulkhead::Permit tenant_permit;
    std::array<Bulkhead::Permit, 2> hedge_permits;
    std::optional<Bulkhead::Waiter> waiter;

    Visits visits;
    Backoff backoff;
    std::optional<Outcome> last_failure;
    std::optional<Breaker::Evidence> evidence;
    Instant paused_at = never;
    std::array<Instant, slots> overdue_at{never, never};  // by the adaptive attempt timeout
    Instant busy_since;  // the slow-call clock runs only while an attempt does
    Duration busy_before{};
    Duration winning_latency{};
    std::uint64_t tie_id = 0;
    std::uint32_t hedge = 0;  // its number
    std::uint32_t retries = 0;
    std::uint32_t counted_retries = 0;  // those that the chain's allowance pays for
    bool resendable = true;
    bool has_gate = false;
    bool runs_on = false;
    bool degraded = false;
    bool resent_on_new_connection = false;
    bool tie_unbroken = false;  // both copies may have run
  };

  // Here and on the rest of a plain call's path, small structures are copied member by member. Loading one
  // whole just after its members were stored stalls the processor for a tenth of the call.
  [[gnu::always_inline]] static CallTerms adjusted(const CallTerms& terms, const PolicySettings& settings,
                                                   Instant now) {
    const auto& [safety, priority, retries, trusts, overlaps, falls_back, pauses, deadline, tenant] = terms;
    return {.safety = safety,
            .priority = priority,
            .retries = retries,
            .trusts_retries = trusts,
            .may_overlap = overlaps,
            .has_fallback = falls_back,
            .deadline_pauses = pauses,
            .deadline = with_reserve(deadline, settings.reserve, now),
            .tenant = tenant};
  }

  Extras& extras() { return extras_ ? *extras_ : make_extras(); }
  Extras& make_extras();

  // call/admission.cpp: the stages before the first attempt
  Action arrive(Instant now);
  Action approach(Instant now);
  bool pass_remaining_stages(Instant now);
  bool pass_rate_limit(Instant now);
  bool pass_tenants_rate_limit(Instant now);
  bool take_turn(RateLimiter& limiter, Instant now);
  bool wait_for_turn(Duration wait, Instant now);
  bool pass_breaker(Instant now);
  bool refuse_at_breaker(Instant now);
  bool pass_bulkhead(Instant now);
  bool pass_tenants_bulkhead(Instant now);
  bool seek_permit(Bulkhead& bulkhead, Instant now);
  bool wait_for_permit(Instant now);
  bool take_permit(Bulkhead::Permit permit, Instant now);
  Action enter(Instant now);
  bool refuse(Reason reason, Duration retry_after, Instant now);
  bool stop(Reason reason, Instant now);
  [[nodiscard]] bool breaker_allows_more();
  [[nodiscard]] bool breaker_still_allows(Instant now);

  // call/attempts.cpp: starting attempts, and time
  Action carry_on(Instant now);
  Action wind_down(Instant now);
  void take_off(Flight& flight, Instant now);
  Action launch(Instant now);
  void plan_in_detail(Flight& flight, Instant now);
  void expire(Instant now);
  [[nodiscard]] Flight* find(std::uint32_t attempt);
  [[nodiscard]] Flight* running();

  // call/results.cpp: what attempts show, and the end
  void succeed_plainly(Instant now);
  void settle(std::uint32_t attempt, Outcome outcome, Instant now);
  void succeed(Flight& flight, Reason reason, Instant now);
  void fail(Flight& flight, Outcome outcome, Instant now);
  void abandon(Flight& flight, Instant now);
  void land(Flight& flight, Reason reason, Instant now);
  void teach_limits(const Flight& flight, Reason reason, Instant now);
  void decide(Reason reason, Instant now);
  void count_call(Reason reason, std::uint32_t attempts, Instant now);
  void give_evidence(Instant now);
  [[nodiscard]] bool was_shed(const Outcome& outcome, Instant now) const;
  [[nodiscard]] bool was_hurried(const Flight& flight, const Outcome& outcome, Instant now) const;

  // call/retry.cpp: what follows a failure
  void follow_up(const Outcome& outcome, Instant now);
  [[nodiscard]] bool may_resend_for_free(const Outcome& outcome);
  [[nodiscard]] bool may_wait_for_key(const Outcome& outcome);
  [[nodiscard]] std::optional<NoRetry> objection(const Outcome& outcome, Duration wait, Instant now);
  [[nodiscard]] bool has_retry_token(Instant now);
  [[nodiscard]] bool spend_retry_token(Instant now);
  void refuse_retry(NoRetry cause, Instant now);
  void limit_adaptively(std::size_t slot, Instant now);
  [[nodiscard]] bool is_worth_cutting(Instant at, Instant now);

  // call/hedge.cpp: a second attempt beside the first
  void schedule_hedge(Flight& first, Instant now);
  void hedge(Flight& first, Instant now);
  [[nodiscard]] std::optional<NoHedge> claim_hedge(Flight& first, Flight& second, Instant now);
  void withdraw(Flight& copy, Instant now);
  void judge_race(Instant now);

  Pipeline& pipeline_;
  Waker& waker_;
  Random random_;
  CallTerms terms_;
  const Instant arrived_;
  Instant own_deadline_;
  Instant due_ = never;  // of the next step: the paced turn, the next attempt, or becoming a stream
  Ending ending_;        // until the call is decided, how it would end now
  Phase phase_ = Phase::arriving;

  Bulkhead::Permit permit_;
  Breaker::Permit pass_;
  std::array<Flight, slots> flights_;
  std::optional<Extras> extras_;
};

}  // namespace ballast
