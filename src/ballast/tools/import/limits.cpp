// The rate limiter and the two bulkheads.

#include <algorithm>

#include "ballast/tools/import/stages.hpp"

namespace ballast::tools::importing {

void carry_rate_limiter(const Instance& instance, PolicySettings& policy) {
  const std::uint32_t calls = instance.count({"limitForPeriod"}, 1).value_or(50);
  const Duration period = instance.duration({"limitRefreshPeriod", "limitRefreshPeriodInMillis"})
                              .value_or(std::chrono::nanoseconds{500});
  const Duration wait =
      instance.duration({"timeoutDuration", "timeoutInMillis"}).value_or(std::chrono::seconds{5});
  RateLimitSettings limit{.rate = Rate{.calls = static_cast<double>(calls), .per = period}};
  Notes& notes = instance.notes();
  if (const auto flaws = flaws_in(limit); !flaws.empty()) {
    notes.dropped(instance.line(), "this rate limiter, since a rate " + flaws.front().message);
    return;
  }
  // No algorithm has both a burst and a wait. This takes the one that admits more of a sudden crowd.
  if (wait >= period) {
    limit.algorithm = RateAlgorithm::leaky_bucket;
    limit.max_wait = wait;
    notes.always_differs(instance.line(),
                         "a rate limiter that waits becomes a leaky bucket, which spaces calls evenly where "
                         "Resilience4j lets a period's calls go at once");
  } else {
    limit.burst = calls;
    notes.always_differs(
        instance.line(),
        "a token bucket refills steadily, where Resilience4j refills at the start of each period");
    if (wait > Duration::zero()) {
      notes.dropped(instance.line_of({"timeoutDuration", "timeoutInMillis"}),
                    "a wait for a permit that is shorter than the period: a token bucket refuses at once, "
                    "and a leaky one would lose the burst");
    }
  }
  policy.rate_limit = limit;
}

void carry_bulkhead(const Instance& instance, PolicySettings& policy) {
  const std::uint32_t limit = instance.count({"maxConcurrentCalls"}, 0).value_or(25);
  if (limit == 0) {
    instance.notes().differs(
        instance.line_of({"maxConcurrentCalls"}),
        "a bulkhead admits at least one call; to refuse all, set `force: {breaker: open}`");
  }
  policy.bulkhead.limit = std::max(limit, 1U);
  policy.bulkhead.max_wait = instance.duration({"maxWaitDuration", "maxWaitTime"}).value_or(Duration{});
}

void carry_thread_pool(const Instance& instance, PolicySettings& policy) {
  Notes& notes = instance.notes();
  if (const std::uint32_t threads = instance.count({"maxThreadPoolSize"}, 0).value_or(0); threads > 0) {
    policy.bulkhead.limit = threads;
  } else {
    policy.bulkhead.limit = adaptive;
    notes.differs(instance.line(),
                  "without `maxThreadPoolSize` the pool has a thread for each CPU of its host, so the limit "
                  "is left to adapt");
  }
  if (const std::uint32_t queue = instance.count({"queueCapacity"}, 0).value_or(100); queue > 0) {
    policy.bulkhead.max_queue = queue;
    policy.bulkhead.max_wait = policy.timeout;
  }
  notes.always_differs(instance.line(),
                       "a thread pool becomes a limit on calls in flight, which is used in full before any "
                       "call queues; the timeout bounds the wait");
}

}  // namespace ballast::tools::importing
