#include <algorithm>

#include "ballast/tools/import/stages.hpp"

namespace ballast::tools::importing {
namespace {

constexpr std::uint32_t largest_window = 1'000'000;

void carry_window(const Instance& instance, BreakerSettings& breaker) {
  // Before 2.0, the ring buffer's size was both the window and the least number of calls.
  const std::uint32_t size =
      instance.count({"slidingWindowSize", "ringBufferSizeInClosedState"}, 1, largest_window).value_or(100);
  breaker.min_calls =
      instance.count({"minimumNumberOfCalls", "ringBufferSizeInClosedState"}, 1).value_or(100);
  if (instance.choice({"slidingWindowType"}, {"COUNT_BASED", "TIME_BASED"}).value_or(0) == 1) {
    breaker.window = Duration{std::chrono::seconds{size}};
    instance.notes().always_differs(instance.line_of({"slidingWindowType"}),
                                    "under light traffic a time window reaches further back to hold "
                                    "`min_calls`, so the breaker can still open");
  } else {
    breaker.window = static_cast<int>(size);
    breaker.min_calls = std::min(breaker.min_calls, size);  // as Resilience4j does
  }
}

void carry_slow_calls(const Instance& instance, BreakerSettings& breaker) {
  const auto rate = instance.number({"slowCallRateThreshold"}, 1, 100);
  const auto threshold = instance.duration({"slowCallDurationThreshold"});
  if (!rate && !threshold) {
    instance.notes().always_differs(instance.line(),
                                    "a breaker with no slow-call settings gets Ballast's, which open it on "
                                    "slow calls too; Resilience4j's 60s and 100% hardly ever do");
    return;
  }
  breaker.slow_rate = rate.value_or(100) / 100;
  breaker.slow_call = threshold.value_or(std::chrono::seconds{60});
}

void carry_initial_state(const Instance& instance, PolicySettings& policy) {
  enum State : std::uint8_t { closed, disabled, metrics_only, forced_open };
  switch (instance
              .choice({"initialState"},
                      {"CLOSED", "DISABLED", "METRICS_ONLY", "FORCED_OPEN", "OPEN", "HALF_OPEN"})
              .value_or(closed)) {
    case closed: break;
    case disabled: policy.breaker.enabled = false; break;
    case metrics_only: policy.breaker.mode = Mode::observe; break;
    case forced_open: policy.force.breaker = Force::open; break;
    default:
      instance.notes().dropped(instance.line_of({"initialState"}),
                               "`initialState`: a breaker that is not forced starts closed");
  }
}

}  // namespace

void carry_breaker(const Instance& instance, PolicySettings& policy) {
  BreakerSettings& breaker = policy.breaker = {};
  breaker.failure_rate = instance.number({"failureRateThreshold"}, 1, 100).value_or(50) / 100;
  breaker.open_for =
      instance.duration({"waitDurationInOpenState", "waitInterval"}).value_or(std::chrono::seconds{60});
  breaker.probes =
      instance.count({"permittedNumberOfCallsInHalfOpenState", "ringBufferSizeInHalfOpenState"}, 1)
          .value_or(10);
  carry_window(instance, breaker);
  carry_slow_calls(instance, breaker);
  carry_initial_state(instance, policy);
  instance.notes().always_differs(
      instance.line(),
      "one failed probe opens the breaker again, where Resilience4j judges the probes by the failure rate");
  instance.notes().always_differs(instance.line(),
                                  "a 4xx is never a failure, even if the client would throw on it");
}

}  // namespace ballast::tools::importing
