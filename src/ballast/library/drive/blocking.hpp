#pragma once

#include "ballast/library/attempt.hpp"
#include "ballast/library/drive/conclude.hpp"
#include "ballast/library/drive/judge.hpp"
#include "ballast/library/drive/policy_state.hpp"
#include "ballast/library/terms.hpp"
#include "ballast/library/time/sleeper.hpp"

namespace ballast::detail {

// All this is inlined with the callee, so that a call pays only for what it uses.

template <class Callee, class T>
[[gnu::always_inline]] inline void make_attempt(PolicyState& policy, const Terms& terms, const Call& call,
                                                Callee& callee, Reply<T>& reply) {
  constexpr std::size_t slot = 0;  // attempts never overlap
  reply.attempt = call.plan(slot).number;
  if constexpr (std::invocable<Callee&, const Attempt&>) {
    const Attempt attempt{
        call, slot, policy.pipeline.settings(), policy.options.clock, terms.stop, Attempt::Watch::alarm};
    reply.capture([&]() -> decltype(auto) { return std::invoke(callee, attempt); });
  } else {
    reply.capture(callee);
  }
}

/// Returns the time at which the attempt ended.
template <class T>
[[gnu::always_inline]] inline Instant report_attempt(PolicyState& policy, const Terms& terms, Call& call,
                                                     const Reply<T>& reply) {
  const Clock& clock = policy.options.clock;
  policy.pipeline.prefetch();
  if (reply.value && terms.classifier.empty() && policy.options.classifier.empty()) [[likely]] {
    const Instant now = clock.now();
    call.attempt_ended(reply.attempt, Outcome::success(), now);
    return now;
  }
  const Outcome outcome = Judge{.of_call = terms.classifier, .of_policy = policy.options.classifier}(reply);
  const bool healthy = is_healthy(outcome.reason);
  const Instant now = healthy ? clock.now() : clock.exact_now();
  // A callee that gave up because its caller did says nothing about the dependency.
  if (healthy || !terms.stop.stop_requested()) call.attempt_ended(reply.attempt, outcome, now);
  return now;
}

/// Drives one Call to its end, making the attempts on this thread.
template <class Callee, class T>
[[gnu::always_inline]] inline Ending drive(PolicyState& policy, const Terms& terms, bool can_fall_back,
                                           Callee& callee, Reply<T>& last) {
  const Clock& clock = policy.options.clock;
  // Before anything opaque is called, while the compiler still knows what a `read_only` or the like holds.
  const CallTerms call_terms = terms.for_call(/*may_overlap=*/false, can_fall_back);
  Sleeper sleeper;
  policy.pipeline.prefetch();
  Instant now = clock.now();
  Call call{policy.pipeline, call_terms, sleeper, now, policy.draw_seed()};
  while (true) {
    if (terms.stop.stop_requested()) [[unlikely]]
      call.cancel(now);
    const Action action = call.next(now);
    if (action.kind == Action::Kind::finish) {
      const auto& [reason, executed, attempts, decided_by, retry_after] = call.ending();
      return {.reason = reason,
              .executed = executed,
              .attempts = attempts,
              .decided_by = decided_by,
              .retry_after = retry_after};
    }
    if (action.kind == Action::Kind::start_attempt) [[likely]] {
      make_attempt(policy, terms, call, callee, last);
      now = report_attempt(policy, terms, call, last);
    } else if (action.kind == Action::Kind::wait) {
      sleeper.idle(clock, call.next_wake(), terms.stop);
      now = clock.exact_now();
    }
  }
}

template <class Callee, class F>
[[gnu::always_inline]] inline auto call_blocking(PolicyState& policy, const Terms& terms, Callee& callee,
                                                 F& fallback) {
  Reply<ValueOf<Returned<Callee, Attempt>>> last;
  const Ending ending = drive(policy, terms, has_fallback<F>, callee, last);
  return conclude(policy, terms.safety_or_write(), ending, last, fallback);
}

}  // namespace ballast::detail
