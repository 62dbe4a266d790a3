#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "ballast/core/breaker/breaker.hpp"
#include "ballast/core/bulkhead/bulkhead.hpp"
#include "ballast/core/endpoints/balancer.hpp"
#include "ballast/core/event.hpp"
#include "ballast/core/rate_limit/rate_limiter.hpp"
#include "ballast/core/retry/budget.hpp"
#include "ballast/core/settings.hpp"
#include "ballast/core/stats/latency.hpp"
#include "ballast/core/stats/meter.hpp"

namespace ballast {

/// A snapshot of one policy. A stage that is switched off has no value.
struct Metrics {
  Counts counts{};
  std::optional<BreakerStatus> breaker{};
  std::optional<BulkheadStatus> bulkhead{};
  std::uint32_t streams = 0;
  std::optional<double> retry_tokens{};
  /// Of recent successful attempts.
  Duration typical_latency{};
  std::optional<Duration> p99_latency{};
  /// In the order of the settings' `endpoints`.
  std::vector<EndpointStatus> endpoints{};
};

/// The mechanisms of one policy, which all its calls share on any thread. It must outlive them.
class Pipeline : Pinned {
 public:
  /// The limits that a route keeps apart from its dependency's.
  struct Apart {
    bool rate_limit = false;
    bool bulkhead = false;
  };

  /// Throws `std::invalid_argument` if the settings have flaws.
  explicit Pipeline(PolicySettings settings, Listener listener = {});

  /// A route of `dependency`, which must outlive it. It has its own breaker, latencies and counts. It
  /// shares the endpoints' health, the limits that are not `apart`, and a budget of the same size.
  Pipeline(PolicySettings settings, Pipeline& dependency, Apart apart);

  [[nodiscard]] const PolicySettings& settings() const { return settings_; }
  [[nodiscard]] Breaker& breaker() { return breaker_; }
  [[nodiscard]] Metrics metrics(Instant now);

  /// A driver calls this when it has answered a call from a fallback.
  void fell_back(Reason reason);

 private:
  friend class Call;

  /// Every call writes to both limits, so they share a cache line and move between cores together.
  struct alignas(cache_line) Limits {
    Bulkhead bulkhead;
    RateLimiter rate_limiter;
  };

  Pipeline(PolicySettings settings, Listener listener, Pipeline* dependency, Apart apart);

  void announce(Event event) const;

  const PolicySettings settings_;
  const Listener listener_;

  Limits own_limits_;
  Bulkhead own_streams_;
  std::optional<Budget> own_retry_budget_;
  std::optional<Balancer> own_balancer_;

  Breaker breaker_;
  LatencyTracker latency_;
  Meter meter_;

  // Ours, or the dependency's. A pointer is null if there is none.
  RateLimiter& rate_limiter_;
  Bulkhead& bulkhead_;
  Bulkhead& streams_;
  Budget* retry_budget_ = nullptr;
  Balancer* balancer_ = nullptr;
};

}  // namespace ballast
