#include "ballast/core/hedge/hedger.hpp"

#include <algorithm>

namespace ballast {
namespace {

constexpr double presumed_win_rate = 0.3;
constexpr double weight_of_newest_race = 1.0 / 16;
// Below the first, hedges thin out in proportion, down to the second: a few must go, to see wins return.
constexpr double worthwhile_win_rate = 0.1;
constexpr double least_share_sent = 0.05;
constexpr Duration quiet_after_overload = std::chrono::seconds{1};

std::optional<Duration> fixed_delay_of(const HedgeSettings& settings) {
  if (settings.tied) return Duration::zero();
  const Duration* fixed = settings.after ? std::get_if<Duration>(&*settings.after) : nullptr;
  return fixed != nullptr ? std::optional{*fixed} : std::nullopt;
}

}  // namespace

Hedger::Hedger(const HedgeSettings& settings)
    : tied_{settings.tied},
      fixed_delay_{fixed_delay_of(settings)},
      budget_{checked(settings).budget},
      win_rate_{presumed_win_rate} {}

std::optional<Duration> Hedger::delay(const LatencyTracker& latency) const {
  return fixed_delay_ ? fixed_delay_ : latency.chosen();
}

std::optional<NoHedge> Hedger::objection(Instant now, Random& random, Priority priority) {
  if (now < quiet_until_.load(std::memory_order_relaxed)) return NoHedge::load;
  const double share =
      std::max(least_share_sent, win_rate_.load(std::memory_order_relaxed) / worthwhile_win_rate);
  if (!tied_ && random.fraction() >= share) return NoHedge::losing;
  if (!budget_.can_withdraw(now, priority)) return NoHedge::budget;
  return std::nullopt;
}

void Hedger::record(bool won) {
  double rate = win_rate_.load(std::memory_order_relaxed);
  while (!win_rate_.compare_exchange_weak(rate, rate + (weight_of_newest_race * ((won ? 1 : 0) - rate))))
    continue;
}

void Hedger::note_overload(Instant now) { quiet_until_ = after(now, quiet_after_overload); }

HedgeStatus Hedger::status(const LatencyTracker& latency, Instant now) {
  return {.win_rate = win_rate_, .tokens = budget_.balance(now), .delay = delay(latency)};
}

}  // namespace ballast
