#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>

#include "ballast/core/stats/lanes.hpp"
#include "ballast/core/time.hpp"

namespace ballast {

/// Caps extra attempts at a share of the calls, so that an outage cannot multiply the load. Thread-safe.
///
/// It starts with ten tokens, and saves at most ten or the last ten seconds' earnings, whichever is more.
class Budget {
 public:
  /// Each call earns `share` of a token.
  explicit Budget(double share);

  void deposit(Instant now) {
    if (now >= second_ends_.load(std::memory_order_relaxed)) [[unlikely]]
      static_cast<void>(balance(now));
    deposits_.increment();
  }

  /// Takes a token if there is one.
  [[nodiscard]] bool withdraw(Instant now);

  /// In tokens.
  [[nodiscard]] double balance(Instant now);

 private:
  using Millionths = std::uint64_t;  // whole numbers, so that ten times 10% is exactly one token
  static constexpr Millionths token = 1'000'000;
  static constexpr Millionths reserve = 10 * token;

  void settle(Instant now);  // needs the mutex
  void cap_savings();

  const Millionths earned_per_call_;
  std::atomic<Instant> second_ends_{Instant::min()};
  Counter deposits_;

  std::mutex mutex_;
  Millionths balance_ = reserve;
  std::array<Millionths, 10> earnings_{};  // by second, the current one first
};

}  // namespace ballast
