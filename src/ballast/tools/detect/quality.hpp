#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "ballast/core/detect/detector.hpp"

namespace ballast::tools::detect {

/// How well one detector judged a peer.
struct Quality {
  /// From a crash at a random moment to its detection.
  Duration mean_detection{};
  /// The longest silence that it would have put up with.
  Duration worst_detection{};
  /// How often it suspected the peer while that was alive.
  std::size_t mistakes = 0;
  // These are means, and have no value without a mistake.
  std::optional<Duration> between_mistakes{};
  std::optional<Duration> mistake_duration{};
};

/// Where a replay begins.
inline constexpr Instant replay_start{};

/// Plays the gaps between heartbeats to a detector that was made at `replay_start`. The peer was alive
/// throughout, except in gaps of at least `outage`.
[[nodiscard]] Quality replay(Detector& detector, std::span<const Duration> gaps, Duration outage = forever);

}  // namespace ballast::tools::detect
