#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ballast/core/event.hpp"
#include "ballast/library/classifier.hpp"
#include "ballast/library/time/clock.hpp"

namespace ballast {

/// The parts of a policy that are code, and so cannot come from a file.
struct PolicyOptions {
  Classifier classifier{};
  std::vector<Listener> listeners{};
  Clock clock{};
  /// Makes jitter and the choice of endpoints the same in each run, for calls made in the same order.
  std::optional<std::uint64_t> seed{};
};

}  // namespace ballast
