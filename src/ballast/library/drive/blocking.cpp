#include "ballast/library/drive/blocking.hpp"

#include "ballast/library/time/sleeper.hpp"

namespace ballast::detail {

[[gnu::flatten]] Ending drive(PolicyState& policy, const Terms& terms, bool can_fall_back,
                              BlockingWork& work) {
  const Clock& clock = policy.options.clock;
  Sleeper sleeper;
  Instant now = clock.now();
  Call call{policy.pipeline, terms.for_call(/*may_overlap=*/false, can_fall_back), sleeper, now,
            policy.draw_seed()};
  while (true) {
    if (terms.stop.stop_requested()) call.cancel(now);
    const Action action = call.next(now);
    if (action.kind == Action::Kind::finish) return call.ending();
    if (action.kind == Action::Kind::start_attempt) {
      const Attempt attempt{call,  action.slot, policy.pipeline.settings(),
                            clock, terms.stop,  Attempt::Watch::alarm};
      const Outcome outcome = work.make(attempt);
      const bool healthy = is_healthy(outcome.reason);
      now = healthy ? clock.now() : clock.exact_now();
      // A callee that gave up because its caller did says nothing about the dependency.
      if (healthy || !terms.stop.stop_requested()) call.attempt_ended(attempt.number, outcome, now);
    } else if (action.kind == Action::Kind::wait) {
      sleeper.idle(clock, call.next_wake(), terms.stop);
      now = clock.exact_now();
    }
  }
}

}  // namespace ballast::detail
