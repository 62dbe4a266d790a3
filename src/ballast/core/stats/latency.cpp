#include "ballast/core/stats/latency.hpp"

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

using namespace std::chrono_literals;

constexpr Duration smallest = 1us;
constexpr Duration period = 1s;
constexpr std::uint32_t samples_per_rate = 1024;  // then the sampling rate halves, for the rest of the period
constexpr std::uint32_t samples_per_publication = 16;
constexpr double enough_to_trust = 20;
// Old samples fade once there are plenty, or, under light traffic, once they are old.
constexpr double plenty = 1000;
constexpr Duration old = 30s;

}  // namespace

[[gnu::cold, gnu::noinline]] void LatencyTracker::sample(Duration latency, Instant now) {
  const double doublings = std::log2(in_seconds(std::max(latency, smallest)) / in_seconds(smallest));
  const auto bucket = std::min(static_cast<std::size_t>(doublings * buckets_per_doubling), bucket_count - 1);

  const std::scoped_lock lock{mutex_};
  if (now >= period_ends_.load(std::memory_order_relaxed)) begin_period(now);
  weights_.at(bucket) += 1;
  total_ += 1;
  ++samples_in_period_;
  if (samples_in_period_ % samples_per_rate == 0) skip_mask_ = (skip_mask_ * 2) + 1;
  if (samples_in_period_ <= samples_per_publication || total_ <= enough_to_trust ||
      samples_in_period_ % samples_per_publication == 0) {
    publish();
  }
}

void LatencyTracker::begin_period(Instant now) {
  const bool still_busy = samples_in_period_ >= samples_per_rate / 2 && now < after(period_ends_, period);
  skip_mask_ = still_busy ? skip_mask_ / 2 : 0;
  samples_in_period_ = 0;
  period_ends_ = after(now, period);
  if (total_ > plenty || (now >= fades_at_ && total_ > 2 * enough_to_trust)) {
    for (double& weight : weights_) weight /= 2;
    total_ /= 2;
    fades_at_ = after(now, old);
  }
}

void LatencyTracker::take_over(LatencyTracker& earlier) {
  const std::scoped_lock lock{earlier.mutex_};
  weights_ = earlier.weights_;
  total_ = earlier.total_;
  fades_at_ = earlier.fades_at_;
  period_ends_ = earlier.period_ends_.load();
  if (total_ > 0) publish();
}

void LatencyTracker::publish() {
  median_ = percentile(0.5);
  if (total_ < enough_to_trust) return;
  p99_ = percentile(0.99);
  chosen_ = percentile(chosen_share_);
}

Duration LatencyTracker::percentile(double share) const {
  double rank = share * total_;
  std::size_t bucket = 0;
  for (; bucket + 1 < bucket_count && weights_.at(bucket) < rank; ++bucket) rank -= weights_.at(bucket);
  const double inside = weights_.at(bucket) > 0 ? rank / weights_.at(bucket) : 0;
  return scaled(smallest, std::exp2((static_cast<double>(bucket) + inside) / buckets_per_doubling));
}

}  // namespace ballast
