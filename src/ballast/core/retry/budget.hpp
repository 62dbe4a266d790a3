#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

#include "ballast/core/priority.hpp"
#include "ballast/core/stats/lanes.hpp"
#include "ballast/core/time.hpp"

namespace ballast {

/// Caps extra attempts at a share of the calls, so that an outage cannot multiply the load. Thread-safe.
///
/// It starts with its reserve, and saves at most that or the last ten seconds' earnings, whichever is more.
class Budget {
 public:
  static constexpr int usual_reserve = 10;

  /// Under heavy traffic deposits take no lock, for a kilobyte more memory.
  enum class Traffic : std::uint8_t { heavy, light };

  /// Each call earns `share` of a token.
  explicit Budget(double share, Traffic traffic = Traffic::heavy, int reserve = usual_reserve);

  void deposit(Instant now) {
    if (now < second_ends_.load(std::memory_order_relaxed)) [[likely]] {
      deposits_->increment();
    } else {
      deposit_guarded(now);
    }
  }

  /// Takes a token if there is one. Sheddable calls leave half of what can be saved to the others.
  [[nodiscard]] bool withdraw(Instant now, Priority priority = Priority::normal);
  [[nodiscard]] bool can_withdraw(Instant now, Priority priority = Priority::normal);

  /// Takes a token for an attempt that has already been made, even if that leaves a debt.
  void charge(Instant now);

  /// In tokens.
  [[nodiscard]] double balance(Instant now);

  /// Before the first call: starts from the balance and earnings of `earlier`.
  void take_over(Budget& earlier, Instant now);

 private:
  using Millionths = std::int64_t;  // whole numbers, so that ten times 10% is exactly one token
  static constexpr Millionths token = 1'000'000;

  void deposit_guarded(Instant now);

  // These need the mutex.
  bool affords(Instant now, Priority priority);
  void settle(Instant now);
  void earn(std::uint64_t calls);
  [[nodiscard]] Millionths most_savings() const;

  const Millionths earned_per_call_;
  const Millionths reserve_;
  const std::unique_ptr<Counter> deposits_;
  std::atomic<Instant> second_ends_{Instant::min()};  // for deposits without the mutex; never set if light

  std::mutex mutex_;
  Millionths balance_ = reserve_;
  Instant current_second_ends_ = Instant::min();
  std::array<Millionths, 10> earnings_{};  // by second, the current one first
};

}  // namespace ballast
