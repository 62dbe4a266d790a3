#include "ballast/core/rate_limit/rate_limiter.hpp"

#include <algorithm>

namespace ballast {
namespace {

auto& unboxed(auto& algorithm) { return algorithm; }
SlidingWindow& unboxed(std::unique_ptr<SlidingWindow>& window) { return *window; }

}  // namespace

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
        if constexpr (requires { unboxed(algorithm).is_rested(now); })
          return unboxed(algorithm).is_rested(now);
        return true;
      },
      algorithm_);
}

void RateLimiter::take_over(RateLimiter& earlier, Instant now) {
  const auto carry = [now]<class Ours, class Theirs>(Ours& ours, Theirs& theirs) {
    if constexpr (std::same_as<Ours, SlidingWindow> && std::same_as<Theirs, SlidingWindow>) {
      ours.take_over(theirs);
    } else if constexpr (requires { ours.use_up(theirs.used(now), now); }) {
      ours.use_up(theirs.used(now), now);
    }
  };
  std::visit([&](auto& ours, auto& theirs) { carry(unboxed(ours), unboxed(theirs)); }, algorithm_,
             earlier.algorithm_);
}

}  // namespace ballast
