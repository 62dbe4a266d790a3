#pragma once

#include <memory>
#include <variant>

#include "ballast/core/rate_limit/leaky_bucket.hpp"
#include "ballast/core/rate_limit/sliding_window.hpp"
#include "ballast/core/rate_limit/token_bucket.hpp"

namespace ballast {

/// The algorithm that the settings choose, or none. Thread-safe.
class RateLimiter {
 public:
  explicit RateLimiter(const RateLimitSettings& settings);

  [[nodiscard]] Turn acquire(Instant now, Duration patience = forever, Priority priority = Priority::normal) {
    if (auto* bucket = std::get_if<TokenBucket>(&algorithm_)) [[likely]]
      return bucket->acquire(now, priority);
    if (auto* bucket = std::get_if<LeakyBucket>(&algorithm_)) return bucket->acquire(now, patience, priority);
    if (auto* window = std::get_if<std::unique_ptr<SlidingWindow>>(&algorithm_))
      return (*window)->acquire(now, priority);
    return {};
  }

  /// It is as generous as a new one.
  [[nodiscard]] bool is_rested(Instant now);

  /// Before the first call: counts as used what `earlier` has used, whatever its rate or algorithm.
  void take_over(RateLimiter& earlier, Instant now);

 private:
  std::variant<std::monostate, TokenBucket, LeakyBucket, std::unique_ptr<SlidingWindow>> algorithm_;
};

}  // namespace ballast
