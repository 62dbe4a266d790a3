#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "ballast/core/supervise/settings.hpp"

namespace ballast {

/// One supervisor's memory of its recent restarts, from which come the gaps and the decision to give up.
class Intensity {
 public:
  /// Counts a restart of `child`, and returns the gap before it. Nothing if it would be one too many.
  [[nodiscard]] std::optional<Duration> admit(const SupervisionRules& rules, std::size_t child, Instant now);
  /// The restarts of `child` have led to a healthy run. Until then they are not forgotten, however old.
  void release(std::size_t child);

 private:
  struct Recent {
    std::size_t child;
    Instant forgotten_at;
    bool is_held = true;
  };

  std::vector<Recent> recent_;
  Instant gaps_end_ = Instant::min();
};

}  // namespace ballast
