#pragma once

#include <chrono>
#include <cstddef>

#include "ballast/core/time.hpp"

namespace ballast::gossip {

struct Settings {
  /// The length of a round. All waits are counted in rounds, so every member should have the same.
  Duration interval = std::chrono::milliseconds{200};
  /// The phi at which a watcher asks others about a member. It can be low, since asking harms nobody.
  double threshold = 3;
  /// How many other members must also fail to reach it.
  std::size_t confirmations = 2;
  /// How long the dead are remembered, so that old news cannot bring them back.
  Duration memory = std::chrono::minutes{1};
  /// The most members that are known, the remembered dead included.
  std::size_t max_members = 4096;

  bool operator==(const Settings&) const = default;
};

}  // namespace ballast::gossip
