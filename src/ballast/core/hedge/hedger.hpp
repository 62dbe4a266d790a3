#pragma once

#include <atomic>
#include <optional>

#include "ballast/core/random.hpp"
#include "ballast/core/reason.hpp"
#include "ballast/core/retry/budget.hpp"
#include "ballast/core/settings.hpp"
#include "ballast/core/stats/latency.hpp"

namespace ballast {

struct HedgeStatus {
  /// Of roughly the last sixteen hedges.
  double win_rate = 0;
  double tokens = 0;
  /// Nothing while too few latencies are known.
  std::optional<Duration> delay{};
};

/// Decides when a second copy of a slow read is worth sending. Thread-safe.
class Hedger {
 public:
  explicit Hedger(const HedgeSettings& settings);

  [[nodiscard]] bool is_tied() const { return tied_; }
  [[nodiscard]] Budget& budget() { return budget_; }

  /// How long the first attempt gets by itself.
  [[nodiscard]] std::optional<Duration> delay(const LatencyTracker& latency) const;

  /// Why not to hedge now, if there is a reason. This spends nothing.
  [[nodiscard]] std::optional<NoHedge> objection(Instant now, Random& random, Priority priority);

  /// A hedge that loses means that the slowness was in the request, or in every endpoint's queue.
  void record(bool won);

  /// The dependency has asked for less load.
  void note_overload(Instant now);

  [[nodiscard]] HedgeStatus status(const LatencyTracker& latency, Instant now);

  void take_over(Hedger& earlier, Instant now) {
    budget_.take_over(earlier.budget_, now);
    win_rate_ = earlier.win_rate_.load();
    quiet_until_ = earlier.quiet_until_.load();
  }

 private:
  const bool tied_;
  const std::optional<Duration> fixed_delay_;
  Budget budget_;
  std::atomic<double> win_rate_;
  std::atomic<Instant> quiet_until_{Instant::min()};
};

}  // namespace ballast
