#include "ballast/core/rate_limit/rate_limiter.hpp"

#include <algorithm>

namespace ballast {

RateLimiter::RateLimiter(const RateLimitSettings& settings) {
  refuse(flaws_in(settings));
  if (!settings.enabled || !settings.rate) return;
  const Rate rate = *settings.rate;
  switch (settings.algorithm) {
    case RateAlgorithm::token_bucket: {
      const auto one_second = static_cast<std::uint32_t>(std::max(1.0, rate.calls / in_seconds(rate.per)));
      algorithm_.emplace<TokenBucket>(rate, settings.burst.value_or(one_second));
      break;
    }
    case RateAlgorithm::leaky_bucket:
      algorithm_.emplace<LeakyBucket>(rate, settings.max_wait.value_or(std::chrono::seconds{1}));
      break;
    case RateAlgorithm::sliding_window: algorithm_ = std::make_unique<SlidingWindow>(rate); break;
  }
}

bool RateLimiter::is_rested(Instant now) {
  return std::visit(
      [now](auto& algorithm) {
        if constexpr (requires { algorithm.is_rested(now); }) return algorithm.is_rested(now);
        if constexpr (requires { algorithm->is_rested(now); }) return algorithm->is_rested(now);
        return true;
      },
      algorithm_);
}

}  // namespace ballast
