#pragma once

#include "ballast/core/time.hpp"

namespace ballast {

/// Judges one peer by its heartbeats. The moment at which it is made counts as the first. Not thread-safe.
///
/// An observer that can itself be paused takes the time for all its detectors from one `WakingClock`.
class Detector {
 public:
  virtual ~Detector() = default;

  /// A heartbeat has arrived, which ends any suspicion. A time before the last one's changes nothing.
  virtual void heard(Instant now) = 0;

  /// In the detector's own unit. It is finite, and never falls during a silence.
  [[nodiscard]] virtual double suspicion(Instant now) const = 0;

  /// When the peer becomes suspect, unless it is heard first.
  [[nodiscard]] virtual Instant suspect_at() const = 0;

  [[nodiscard]] bool suspects(Instant now) const { return now >= suspect_at(); }
};

}  // namespace ballast
