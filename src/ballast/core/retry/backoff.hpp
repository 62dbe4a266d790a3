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

 private:
  Duration previous_{};  // before jitter, except that decorrelated jitter builds on its own result
};

}  // namespace ballast
