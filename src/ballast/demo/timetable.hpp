#pragma once

#include "ballast/core/time.hpp"

namespace ballast::demo {

/// When a scene's calls are made.
struct Timetable {
  Instant start = never;
  Duration length{};

  /// The share of the scene that has passed. It exceeds 1 while the last calls finish.
  [[nodiscard]] double progress(Instant now) const {
    return in_seconds(between(start, now)) / in_seconds(length);
  }
};

}  // namespace ballast::demo
