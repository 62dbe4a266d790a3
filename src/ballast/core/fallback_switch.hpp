#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "ballast/core/settings.hpp"

namespace ballast {

struct FallbackStatus {
  FallbackForce force = FallbackForce::none;
  /// When `force` gives way to the standing one.
  Instant forced_until = never;
  /// Since fallbacks began to answer; zero once the dependency has taken over again.
  Duration active_for{};
};

/// An operator's override of a policy's fallback, and the record of how long that has been in use.
/// Thread-safe.
class FallbackSwitch {
 public:
  /// Called with the new override, with no lock held.
  using OnChange = std::function<void(FallbackForce)>;

  /// `standing` holds whenever nothing else is forced.
  explicit FallbackSwitch(FallbackForce standing = FallbackForce::none, OnChange on_change = {})
      : standing_{standing}, on_change_{std::move(on_change)}, force_{standing} {}

  /// `FallbackForce::none` lifts the override.
  void force(FallbackForce force, Instant until = never);

  [[nodiscard]] FallbackForce forced(Instant now) {
    const FallbackForce force = force_.load(std::memory_order_relaxed);
    return force == standing_ ? force : expire(now);
  }

  [[nodiscard]] bool is_forced_on(Instant now) {
    return force_.load(std::memory_order_relaxed) != FallbackForce::none &&
           forced(now) == FallbackForce::active;
  }

  void note_fallback(Instant now);
  /// While the fallback is forced, only calls that it may not take can succeed, which is no recovery.
  void note_success() {
    if (!succeeded_.load(std::memory_order_relaxed)) [[unlikely]]
      succeeded_ = force_ != FallbackForce::active;
  }

  [[nodiscard]] FallbackStatus status(Instant now);

  /// Goes on with the record of `earlier`, though not with its override.
  void take_over(const FallbackSwitch& earlier) {
    active_since_ = earlier.active_since_.load();
    last_used_ = earlier.last_used_.load();
    succeeded_ = earlier.succeeded_.load();
  }

 private:
  FallbackForce expire(Instant now);
  [[nodiscard]] bool has_recovered(Instant now) const;

  const FallbackForce standing_;
  const OnChange on_change_;
  std::atomic<FallbackForce> force_;
  std::atomic<Instant> active_since_{never};
  std::atomic<Instant> last_used_{Instant::min()};
  std::atomic<bool> succeeded_{true};  // since then

  std::mutex mutex_;
  Instant until_ = never;
};

}  // namespace ballast
