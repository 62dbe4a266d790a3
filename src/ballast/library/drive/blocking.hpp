#pragma once

#include "ballast/library/attempt.hpp"
#include "ballast/library/drive/conclude.hpp"
#include "ballast/library/drive/judge.hpp"
#include "ballast/library/drive/policy_state.hpp"
#include "ballast/library/terms.hpp"
#include "ballast/library/time/sleeper.hpp"

namespace ballast::detail {

/// Drives one Call to its end, making the attempts on this thread. It is inlined with the callee, so that
/// a call pays only for what it uses.
template <class Callee, class T>
[[gnu::always_inline]] inline Ending drive(PolicyState& policy, const Terms& terms, bool can_fall_back,
                                           Callee& callee, Reply<T>& last) {
  const Clock& clock = policy.options.clock;
  Sleeper sleeper;
  policy.pipeline.prefetch();
  Instant now = clock.now();
  Call call{policy.pipeline, terms.for_call(/*may_overlap=*/false, can_fall_back), sleeper, now,
            policy.draw_seed()};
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
      last.attempt = call.ending().attempts;
      if constexpr (std::invocable<Callee&, const Attempt&>) {
        const Attempt attempt{call,  action.slot, policy.pipeline.settings(),
                              clock, terms.stop,  Attempt::Watch::alarm};
        last.capture([&]() -> decltype(auto) { return std::invoke(callee, attempt); });
      } else {
        last.capture(callee);
      }
      policy.pipeline.prefetch();
      if (last.value && terms.classifier.empty() && policy.options.classifier.empty()) [[likely]] {
        call.attempt_ended(last.attempt, Outcome::success(), now = clock.now());
      } else {
        const Outcome outcome =
            Judge{.of_call = terms.classifier, .of_policy = policy.options.classifier}(last);
        const bool healthy = is_healthy(outcome.reason);
        now = healthy ? clock.now() : clock.exact_now();
        // A callee that gave up because its caller did says nothing about the dependency.
        if (healthy || !terms.stop.stop_requested()) call.attempt_ended(last.attempt, outcome, now);
      }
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
  return conclude(policy, terms.safety, ending, last, fallback);
}

}  // namespace ballast::detail
