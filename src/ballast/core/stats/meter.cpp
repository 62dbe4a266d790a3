#include "ballast/core/stats/meter.hpp"

#include <algorithm>
#include <numeric>

namespace ballast {
namespace {

void add(std::uint64_t& sum, const Tally& tally) { sum += tally.load(std::memory_order_relaxed); }

template <std::size_t Size>
void add(std::array<std::uint64_t, Size>& sums, const std::array<Tally, Size>& tallies) {
  for (std::size_t i = 0; i < Size; ++i) add(sums.at(i), tallies.at(i));
}

}  // namespace

std::uint64_t Counts::total_calls() const { return std::reduce(calls.begin(), calls.end()); }

double Counts::retry_share() const {
  // Attempts are counted when their call ends, so for a moment retries can be ahead.
  return retries == 0 ? 0 : static_cast<double>(retries) / static_cast<double>(std::max(attempts, retries));
}

Counts Meter::read() const {
  Counts sums = sum();
  sums.attempts += std::reduce(sums.latency.begin(), sums.latency.end());
  return sums;
}

Counts Meter::sum() const {
  Counts sums = inherited_;
  for (const Tallies& lane : lanes_) {
    add(sums.calls, lane.calls);
    add(sums.latency, lane.latency);
    add(sums.latency_sum_ns, lane.latency_sum_ns);
    add(sums.attempts, lane.attempts);
    add(sums.retries, lane.retries);
    add(sums.retries_refused, lane.retries_refused);
    add(sums.hedges, lane.hedges);
    add(sums.hedges_won, lane.hedges_won);
    add(sums.hedges_refused, lane.hedges_refused);
    add(sums.ties_broken, lane.ties_broken);
    add(sums.would_refuse, lane.would_refuse);
    add(sums.fallbacks, lane.fallbacks);
  }
  return sums;
}

}  // namespace ballast
