#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <utility>

#include "ballast/core/reason.hpp"
#include "ballast/core/stats/lanes.hpp"
#include "ballast/core/time.hpp"

namespace ballast {

/// The upper bounds of the latency histogram's buckets. A last bucket holds all that is slower.
inline constexpr auto latency_bounds = [] {
  using namespace std::chrono_literals;
  return std::to_array<Duration>({100us, 250us, 500us, 1ms, 2500us, 5ms, 10ms, 25ms, 50ms, 100ms, 250ms,
                                  500ms, 1s, 2500ms, 5s, 10s, 30s});
}();

/// What a policy has counted since it was made.
template <class Count>
struct BasicCounts {
  /// By `Reason`, before any fallback.
  std::array<Count, reason_names.size()> calls{};
  /// Of the calls that made an attempt, by `latency_bounds`. Not cumulative.
  std::array<Count, latency_bounds.size() + 1> latency{};
  Count latency_sum_ns{};
  Count attempts{};
  /// The attempts that followed a failed one.
  Count retries{};
  /// By `NoRetry`.
  std::array<Count, no_retry_names.size()> retries_refused{};
  Count hedges{};
  /// The hedges whose reply was the call's answer.
  Count hedges_won{};
  /// By `NoHedge`.
  std::array<Count, no_hedge_names.size()> hedges_refused{};
  /// The tied pairs of which one never ran.
  Count ties_broken{};
  /// By `Reason`, in stages that only observe.
  std::array<Count, reason_names.size()> would_refuse{};
  Count fallbacks{};
};

struct Counts : BasicCounts<std::uint64_t> {
  [[nodiscard]] std::uint64_t ended(Reason reason) const { return calls.at(std::to_underlying(reason)); }
  [[nodiscard]] std::uint64_t not_retried(NoRetry cause) const {
    return retries_refused.at(std::to_underlying(cause));
  }
  [[nodiscard]] std::uint64_t not_hedged(NoHedge cause) const {
    return hedges_refused.at(std::to_underlying(cause));
  }
  [[nodiscard]] std::uint64_t would_have_ended(Reason reason) const {
    return would_refuse.at(std::to_underlying(reason));
  }
  [[nodiscard]] std::uint64_t total_calls() const;
  /// Retries as a share of all attempts.
  [[nodiscard]] double retry_share() const;
};

/// Counts what calls do. Thread-safe.
class Meter {
 public:
  using Tallies = BasicCounts<Tally>;

  void count(Tally Tallies::* what) {
    const Lane lane = Lane::of_this_thread();
    lane.add(lanes_[lane.index()].*what);
  }

  template <std::size_t Size, class Cause>
  void count(std::array<Tally, Size> Tallies::* what, Cause cause) {
    const Lane lane = Lane::of_this_thread();
    lane.add((lanes_[lane.index()].*what).at(std::to_underlying(cause)));
  }

  void count_call(Reason reason, std::uint32_t attempts, Duration latency) {
    const Lane lane = Lane::of_this_thread();
    Tallies& tallies = lanes_[lane.index()];
    lane.add(tallies.calls[std::to_underlying(reason)]);
    if (attempts == 0) return;
    std::size_t bucket = 0;
    while (bucket < latency_bounds.size() && latency > latency_bounds[bucket]) ++bucket;
    lane.add(tallies.latency[bucket]);
    lane.add(tallies.latency_sum_ns, static_cast<std::uint64_t>(latency.count()));
    if (attempts > 1) lane.add(tallies.attempts, attempts - 1);  // the first ones are in the histogram
  }

  [[nodiscard]] Counts read() const;

  /// Counts on from what `earlier` has counted so far.
  void take_over(const Meter& earlier) { inherited_ = earlier.sum(); }

 private:
  [[nodiscard]] Counts sum() const;

  struct alignas(cache_line) PaddedTallies : Tallies {};

  std::array<PaddedTallies, Lane::count> lanes_{};
  Counts inherited_{};
};

}  // namespace ballast
