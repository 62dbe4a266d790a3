#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "ballast/core/breaker/breaker.hpp"
#include "ballast/core/call/terms.hpp"
#include "ballast/core/endpoints/balancer.hpp"
#include "ballast/core/event.hpp"
#include "ballast/core/fallback.hpp"
#include "ballast/core/fallback_switch.hpp"
#include "ballast/core/hedge/hedger.hpp"
#include "ballast/core/stats/meter.hpp"
#include "ballast/core/tenants/tables.hpp"

namespace ballast {

/// A snapshot of one policy. A stage that is switched off has no value.
struct Metrics {
  Counts counts{};
  std::optional<BreakerStatus> breaker{};
  /// With a bulkhead for each tenant, this is their total.
  std::optional<BulkheadStatus> bulkhead{};
  std::uint32_t streams = 0;
  std::optional<double> retry_tokens{};
  std::optional<HedgeStatus> hedge{};
  FallbackStatus fallback{};
  /// The fullest of the stages' tables, and the overflows of them all.
  std::optional<TenantTableStatus> tenants{};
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

  /// A listener that has no use for `call_ended` need not cost each call anything.
  enum class Hearing : std::uint8_t { everything, all_but_endings };

  /// Throws `std::invalid_argument` if the settings have flaws.
  explicit Pipeline(PolicySettings settings, Listener listener = {}, Hearing hearing = Hearing::everything);

  /// A route of `dependency`, which must outlive it. It has its own breaker, hedging, latencies and counts.
  /// It shares the endpoints' health, the limits that are not `apart`, and a retry budget of the same kind.
  Pipeline(PolicySettings settings, Pipeline& dependency, Apart apart);

  /// Before its first call and its first route: goes on from what `earlier` has learned and used up, under
  /// its own settings. The two then share their bulkheads, so the calls that `earlier` still runs keep
  /// counting there; their results do not reach this one. Overrides are not taken over.
  void take_over(Pipeline& earlier, Instant now);

  [[nodiscard]] const PolicySettings& settings() const { return settings_; }
  [[nodiscard]] Breaker& breaker() { return breaker_; }
  [[nodiscard]] FallbackSwitch& fallback() { return fallback_; }
  [[nodiscard]] Metrics metrics(Instant now);

  /// Asks for the cache line that every call writes to. If another core has it, it travels while the driver
  /// reads its clock.
  void prefetch() const {
#ifdef __x86_64__
    asm("prefetchw %0"
        :
        : "m"(*reinterpret_cast<const char*>(bulkhead_.get())));  // the builtin needs -mprfchw
#else
    __builtin_prefetch(bulkhead_.get(), 1);
#endif
  }

  /// As the function of this name, unless an operator has switched the fallback off.
  [[nodiscard]] bool may_fall_back(const Ending& ending, Safety safety, Substitute substitute, Instant now) {
    return ballast::may_fall_back(ending, safety, substitute) &&
           fallback_.forced(now) != FallbackForce::disabled;
  }

  /// Learns from an active check of the endpoint at this place in the settings, and returns whether that made
  /// it go down or come up. Throws `std::out_of_range` if there is no such endpoint.
  bool note_check(std::uint32_t endpoint, bool passed, CheckRule rule, Instant now);
  /// For when the checks stop: no endpoint is down any more.
  void forget_checks();
  /// An endpoint that is not ready gets calls only for want of others, whatever its checks say.
  void note_readiness(std::uint32_t endpoint, bool ready, Instant now);

  /// A driver calls this when it has answered a call from a fallback.
  void fell_back(Reason reason, Instant now);

 private:
  friend class Call;

  /// Every call writes to both limits, so their counters share a cache line and move between cores together.
  struct alignas(cache_line) Limits {
    explicit Limits(const PolicySettings& settings);

    RateLimiter rate_limiter;
    Bulkhead bulkhead;
  };

  Pipeline(PolicySettings settings, Listener listener, Hearing hearing, Pipeline* dependency, Apart apart);
  void set_up_retry_budget(Pipeline* dependency);

  /// Whether the stage that refuses for this reason only counts its refusals.
  [[nodiscard]] bool observes(Reason refusal);

  [[nodiscard]] Instant connect_deadline(Instant start, Instant deadline) const {
    if (deadline == never) [[unlikely]]
      return after(start, settings_.connect_timeout);
    return start + std::min(settings_.connect_timeout, (deadline - start) / 3);
  }

  void note_success(Duration took, Instant now, Random& random) {
    latency_.record(took, now, random);
    fallback_.note_success();
  }

  void announce(Event event) const;

  const PolicySettings settings_;
  const Listener listener_;
  const Hearing hearing_;
  const Duration attempt_timeout_;
  const std::uint8_t retries_wanted_;
  const Apart apart_;
  const bool has_own_streams_;

  const std::shared_ptr<Limits> own_limits_;
  std::optional<Budget> own_retry_budget_;
  std::optional<Balancer> own_balancer_;

  Breaker breaker_;
  FallbackSwitch fallback_;
  std::optional<Hedger> hedger_;
  LatencyTracker latency_;
  Meter meter_;

  // Ours, or the dependency's. A pointer is null if there is none.
  RateLimiter& rate_limiter_;
  std::shared_ptr<Bulkhead> bulkhead_;
  std::shared_ptr<Bulkhead> streams_;
  Budget* retry_budget_ = nullptr;
  Balancer* balancer_ = nullptr;
  std::shared_ptr<TenantTable<RateLimiter>> tenant_rate_limits_;
  std::shared_ptr<TenantTable<Bulkhead>> tenant_bulkheads_;
  std::shared_ptr<TenantTable<Budget>> tenant_budgets_;

  /// Of the bulkhead in use, which may be the dependency's.
  bool has_adaptive_limit_ = false;
  /// An attempt needs no endpoint, hedge, tenant or adaptive setting.
  bool is_plain_ = false;
};

}  // namespace ballast
