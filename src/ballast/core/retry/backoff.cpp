#include "ballast/core/retry/backoff.hpp"

#include <algorithm>
#include <cmath>

namespace ballast {

Duration Backoff::longest(const RetrySettings& settings, std::uint32_t earlier) {
  const double growth = settings.jitter == Jitter::decorrelated ? std::pow(3, earlier + 1)
                                                                : std::pow(settings.multiplier, earlier);
  return std::min(scaled(settings.backoff, growth), settings.max_backoff);
}

Duration Backoff::longest_in_all(const RetrySettings& settings) {
  Instant end{};
  for (std::uint32_t earlier = 0; earlier + 1 < settings.attempts; ++earlier)
    end = after(end, longest(settings, earlier));
  return between({}, end);
}

Duration Backoff::next(const RetrySettings& settings, Random& random) {
  if (settings.jitter == Jitter::decorrelated) {
    const Duration most = scaled(std::max(previous_, settings.backoff), 3);
    return previous_ = std::min(random.within(settings.backoff, most), settings.max_backoff);
  }
  previous_ =
      std::min(std::max(scaled(previous_, settings.multiplier), settings.backoff), settings.max_backoff);
  if (settings.jitter == Jitter::none) return previous_;
  return random.within(settings.jitter == Jitter::equal ? previous_ / 2 : Duration::zero(), previous_);
}

}  // namespace ballast
