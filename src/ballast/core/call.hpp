#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "ballast/core/outcome.hpp"
#include "ballast/core/pipeline.hpp"
#include "ballast/core/retry/backoff.hpp"

namespace ballast {

/// What the caller says about one call.
struct CallTerms {
  Safety safety = Safety::write;
  /// The caller's own deadline, which can only shorten the policy's timeout.
  Instant deadline = never;
};

/// What a driver needs to know to make one attempt.
struct AttemptPlan {
  /// From 1. It names the attempt in events.
  std::uint32_t number = 0;
  /// An index into the settings' `endpoints`; zero if there are none.
  std::uint32_t endpoint = 0;
  Instant deadline{};
  Instant connect_deadline{};
  /// This endpoint has failed the call before, perhaps because of the connection.
  bool fresh_connection = false;
};

struct Action {
  enum class Kind : std::uint8_t {
    wait,            ///< Nothing to do until an event, the waker or `next_wake()`.
    start_attempt,   ///< Start `plan(slot)`.
    cancel_attempt,  ///< Ask the attempt in `slot` to stop. Its result is no longer wanted.
    finish,          ///< Answer the caller from `ending()`, or from a fallback. Comes exactly once.
  };

  Kind kind = Kind::wait;
  /// Below `Call::slots`. Attempts that run at the same time have different slots.
  std::uint8_t slot = 0;
};

/// One call through a pipeline: rate limit → breaker → bulkhead → timeout → retry → choice of endpoint.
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
  Call(Pipeline& pipeline, const CallTerms& terms, Waker& waker, Instant now, std::uint64_t seed)
      : pipeline_{pipeline},
        waker_{waker},
        random_{seed},
        arrived_{now},
        callers_deadline_{terms.deadline},
        own_deadline_{after(now, pipeline.settings().timeout)},
        safety_{terms.safety} {}

  [[nodiscard]] Action next(Instant now);
  [[nodiscard]] Instant next_wake() const;

  [[nodiscard]] const AttemptPlan& plan(std::size_t slot) const { return flights_[slot].plan; }
  [[nodiscard]] const Ending& ending() const { return ending_; }
  [[nodiscard]] Instant deadline() const { return std::min(own_deadline_, callers_deadline_); }

  /// An attempt counts as sent from its start, unless its driver reports this. Until `sent`, the connect
  /// timeout applies.
  void connecting(std::uint32_t attempt);
  void sent(std::uint32_t attempt);

  /// The head of a healthy reply has come, and its body follows. The call finishes with this attempt, whose
  /// end is still to be reported: a body that breaks off counts against the dependency.
  void committed(std::uint32_t attempt, Reason reason, Instant now);

  void attempt_ended(std::uint32_t attempt, const Outcome& outcome, Instant now);

  /// The caller has left.
  void cancel(Instant now);

  /// The request can no longer be reproduced, so no further attempt may start.
  void forbid_resending() { resendable_ = false; }

  /// Stops the policy's timeouts and slow-call clock while the driver waits for the caller itself. Only a
  /// running attempt can be paused, and its end lifts the pause.
  void pause(Instant now);
  void resume(Instant now);

  /// The reply is a long-lived stream: its result is counted now, and it trades its bulkhead permit for
  /// one of `max_streams` if there is one. This happens by itself to a reply that flows for a second.
  void become_stream(Instant now);

 private:
  enum class Phase : std::uint8_t { arriving, pacing, queueing, trying, decided, finished };

  /// One attempt.
  struct Flight {
    enum class State : std::uint8_t { vacant, connecting, sent, committed, dropped };

    // GCC would clear defaulted ones with a string instruction, which takes a tenth of a whole call.
    Flight() {}  // NOLINT(modernize-use-equals-default)

    [[nodiscard]] bool is_running() const { return state == State::connecting || state == State::sent; }
    [[nodiscard]] Instant limit() const {
      return state == State::connecting ? plan.connect_deadline : plan.deadline;
    }

    AttemptPlan plan;
    Balancer::Lease lease;
    Instant began{};
    State state = State::vacant;
  };

  // call_admission.cpp: the stages before the first attempt
  void admit(Instant now);
  void pass_rate_limit(Instant now);
  void pass_breaker_and_bulkhead(Instant now);
  void wait_for_permit(Instant now);
  void enter(Instant now);
  void refuse_at_breaker(Instant now);
  [[nodiscard]] bool breaker_still_allows(Instant now);

  // call.cpp: attempts, and the end
  Action approach(Instant now);
  Action carry_on(Instant now);
  Action wind_down(Instant now);
  Action launch(Instant now);
  void expire(Instant now);
  void succeed(Flight& flight, Reason reason, Instant now);
  void fail(Flight& flight, Outcome outcome, Instant now);
  void abandon(Flight& flight, Instant now);
  void land(Flight& flight, Reason reason, Instant now);
  void decide(Reason reason, Instant now);
  void give_evidence(Instant now);
  [[nodiscard]] Flight* find(std::uint32_t attempt);
  [[nodiscard]] bool any_running() const;
  [[nodiscard]] bool was_hurried(const Flight& flight, const Outcome& outcome, Instant now) const;

  // call_retry.cpp: what follows a failure
  void follow_up(const Outcome& outcome, Instant now);
  [[nodiscard]] bool may_resend_for_free(const Outcome& outcome) const;
  [[nodiscard]] std::optional<NoRetry> objection(const Outcome& outcome, Duration wait, Instant now);
  void refuse_retry(NoRetry cause, Instant now);

  Pipeline& pipeline_;
  Waker& waker_;
  Random random_;

  const Instant arrived_;
  const Instant callers_deadline_;
  Instant own_deadline_;
  Instant due_ = never;  // of the next step: the paced turn, the next attempt, or becoming a stream
  Instant paused_at_ = never;
  Instant busy_since_{};  // the slow-call clock runs only while an attempt does
  Duration busy_before_{};

  Bulkhead::Permit permit_;
  std::optional<Bulkhead::Waiter> waiter_;
  Breaker::Permit pass_;
  std::optional<Breaker::Evidence> evidence_;

  std::array<Flight, slots> flights_;
  Duration winning_latency_{};
  Visits visits_;
  Backoff backoff_;
  Ending ending_;  // until the call is decided, how it would end now
  std::uint32_t retries_ = 0;
  Phase phase_ = Phase::arriving;
  const Safety safety_;
  bool resendable_ = true;
  bool resent_on_new_connection_ = false;
};

}  // namespace ballast
