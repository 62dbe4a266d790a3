// The retry, and the time limit that Resilience4j puts inside it.

#include <algorithm>
#include <cmath>

#include "ballast/config/quantities.hpp"
#include "ballast/core/retry/backoff.hpp"
#include "ballast/tools/import/stages.hpp"

namespace ballast::tools::importing {
namespace {

constexpr std::uint32_t most_attempts = 100;
constexpr double largest_multiplier = 1e6;
/// From this factor up, pauses reach nearer to zero than `equal` lets them.
constexpr double widest_equal_spread = 2.0 / 3;

const Instance::Keys shaping_keys{"enableExponentialBackoff", "exponentialBackoffMultiplier",
                                  "exponentialMaxWaitDuration", "enableRandomizedWait",
                                  "randomizedWaitFactor"};

/// Resilience4j shapes the pauses only in a block that has `waitDuration` itself. Some keys count only beside
/// others.
void carry_pauses(const Instance& shaped, RetrySettings& retry) {
  retry.backoff = shaped.duration({"waitDuration"}).value_or(retry.backoff);
  const bool grows = shaped.flag({"enableExponentialBackoff"});
  const bool varies = shaped.flag({"enableRandomizedWait"});
  const auto multiplier = shaped.number({"exponentialBackoffMultiplier"}, 1, largest_multiplier);
  const auto cap = shaped.duration({"exponentialMaxWaitDuration"});
  const auto factor = shaped.own().number({"randomizedWaitFactor"}, 0, 1);
  const bool takes_factor = factor && (!grows || multiplier);

  if (grows) retry.multiplier = multiplier.value_or(1.5);
  if (const double spread = takes_factor ? *factor : 0.5; varies && spread > 0) {
    retry.backoff = std::min(scaled(retry.backoff, 1 + spread), config::longest_span);
    retry.jitter = spread < widest_equal_spread ? Jitter::equal : Jitter::full;
    shaped.notes().always_differs(shaped.line_of({"enableRandomizedWait"}),
                                  "jitter only shortens a pause, so `backoff` is Resilience4j's longest "
                                  "random wait, and the shortest may differ");
  }
  if (cap && grows && multiplier && (!varies || factor)) {
    retry.max_backoff = *cap;
    retry.backoff = std::min(retry.backoff, *cap);
  } else if (cap) {
    shaped.notes().dropped(shaped.line_of({"exponentialMaxWaitDuration"}),
                           "`exponentialMaxWaitDuration` does nothing in Resilience4j without exponential "
                           "backoff, its multiplier, and the factor of any random wait");
  }
}

}  // namespace

void carry_retry(const Instance& instance, PolicySettings& policy) {
  RetrySettings& retry = policy.retry = {.backoff = std::chrono::milliseconds{500},
                                         .multiplier = 1,
                                         .max_backoff = config::longest_span,
                                         .jitter = Jitter::none};
  retry.attempts = instance.count({"maxAttempts", "maxRetryAttempts"}, 1, most_attempts).value_or(3);
  retry.enabled = retry.attempts > 1;

  Notes& notes = instance.notes();
  const std::optional<Instance> shaped = instance.from_where_set({"waitDuration"});
  if (shaped) carry_pauses(*shaped, retry);
  for (const std::string_view key : shaping_keys) {
    const Setting* const setting = instance.find({key});
    if (setting != nullptr && (!shaped || setting != shaped->find({key}))) {
      notes.dropped(setting->line, config::shown(setting->key) +
                                       " does nothing in Resilience4j without a `waitDuration` beside it");
    }
  }
  if (!retry.enabled) return;

  // Resilience4j has no cap unless it is given one, so this is the longest pause that it would reach.
  retry.max_backoff =
      std::chrono::ceil<std::chrono::milliseconds>(Backoff::longest(retry, retry.attempts - 2));
  notes.always_differs(instance.line(),
                       "only idempotent requests are retried, so a POST is not, unless `idempotent` or a "
                       "route's `read_only` says that it is safe");
  notes.always_differs(instance.line(),
                       "retries have a budget, and share one allowance with the other hops of a chain; "
                       "Resilience4j has neither");
  if (retry.jitter == Jitter::none) {
    notes.always_differs(instance.line(),
                         "`jitter: none` keeps Resilience4j's fixed pauses, which `ballast check` reports; "
                         "remove it to spread them");
  }
}

void carry_time_limiter(const Instance* limiter, bool is_inside_retry, PolicySettings& policy) {
  const Duration limit = limiter != nullptr
                             ? limiter->duration({"timeoutDuration"}).value_or(std::chrono::seconds{1})
                             : policy.timeout;
  Instant end{limit};
  if (policy.retry.enabled && limiter != nullptr && is_inside_retry) {
    policy.retry.attempt_timeout = limit;
    end = Instant{scaled(limit, policy.retry.attempts)};
    limiter->notes().always_differs(
        limiter->line(),
        "Resilience4j's time limit bounds each attempt, so it becomes `retry.attempt_timeout`; `timeout` "
        "bounds the whole call, and is their sum with the pauses");
  }
  if (policy.retry.enabled && (limiter == nullptr || is_inside_retry))
    end = after(end, Backoff::longest_in_all(policy.retry));
  end = after(end, policy.rate_limit.max_wait.value_or(Duration{}));
  policy.timeout =
      std::chrono::ceil<std::chrono::milliseconds>(std::min(between({}, end), config::longest_span));
}

}  // namespace ballast::tools::importing
