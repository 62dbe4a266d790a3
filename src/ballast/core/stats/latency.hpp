#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>

#include "ballast/core/random.hpp"
#include "ballast/core/time.hpp"

namespace ballast {

/// Live percentiles of recent latencies. Thread-safe. Under heavy traffic it samples, so that most calls
/// touch nothing that another thread writes.
class LatencyTracker {
 public:
  /// `chosen` is one more percentile to keep, as a share.
  explicit LatencyTracker(double chosen = 0.95) : chosen_share_{chosen} {}

  void record(Duration latency, Instant now, Random& random) {
    const bool skipped = (random.rough_bits() & skip_mask_.load(std::memory_order_relaxed)) != 0;
    if (!skipped || now >= period_ends_.load(std::memory_order_relaxed)) sample(latency, now);
  }

  /// Whether there has been a sample in the last second or two.
  [[nodiscard]] bool is_fresh(Instant now) const {
    return now < after(period_ends_, std::chrono::seconds{1});
  }

  /// The median; zero until there is a sample.
  [[nodiscard]] Duration typical() const { return median_.load(std::memory_order_relaxed); }

  /// Nothing until there are enough samples to trust.
  [[nodiscard]] std::optional<Duration> p99() const { return known(p99_); }
  [[nodiscard]] std::optional<Duration> chosen() const { return known(chosen_); }

  /// Before the first sample: starts from those of `earlier`.
  void take_over(LatencyTracker& earlier);

 private:
  static constexpr std::size_t buckets_per_doubling = 8;
  static constexpr std::size_t bucket_count = 32 * buckets_per_doubling;  // from 1 µs to over an hour

  static std::optional<Duration> known(const std::atomic<Duration>& figure) {
    const Duration value = figure.load(std::memory_order_relaxed);
    return value == forever ? std::nullopt : std::optional{value};
  }

  void sample(Duration latency, Instant now);
  void begin_period(Instant now);
  void publish();
  [[nodiscard]] Duration percentile(double share) const;

  std::atomic<std::uint64_t> skip_mask_{0};
  std::atomic<Instant> period_ends_{Instant::min()};
  std::atomic<Duration> median_{Duration::zero()};
  std::atomic<Duration> p99_{forever};
  std::atomic<Duration> chosen_{forever};
  const double chosen_share_;

  std::array<double, bucket_count> weights_{};
  std::mutex mutex_;
  double total_ = 0;
  std::uint32_t samples_in_period_ = 0;
  Instant fades_at_ = Instant::min();
};

}  // namespace ballast
