#pragma once

#include <cstdint>

#include "ballast/core/random.hpp"
#include "ballast/core/settings.hpp"

namespace ballast {

/// The growing, jittered waits between the attempts of one call.
class Backoff {
 public:
  /// The next wait: from zero to `max_backoff`, however many came before.
  [[nodiscard]] Duration next(const RetrySettings& settings, Random& random);

  /// The most that the wait can be, after this many earlier ones.
  [[nodiscard]] static Duration longest(const RetrySettings& settings, std::uint32_t earlier);
  /// The most that all the waits of one call can come to.
  [[nodiscard]] static Duration longest_in_all(const RetrySettings& settings);

 private:
  Duration previous_{};  // before jitter, except that decorrelated jitter builds on its own result
};

}  // namespace ballast
