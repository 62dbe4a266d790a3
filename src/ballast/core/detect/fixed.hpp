#pragma once

#include <cstdint>
#include <optional>

#include "ballast/core/detect/detector.hpp"

namespace ballast {

struct FixedSettings {
  /// How often the peer sends.
  Duration interval = std::chrono::seconds{1};
  /// How many heartbeats in a row must be missing.
  std::uint32_t missed = 3;
  /// How late the last of those may be. Without a value, half an interval.
  std::optional<Duration> margin{};
};

/// Suspects a peer after a silence of a set length.
class FixedDetector final : public Detector {
 public:
  /// Throws `std::invalid_argument` unless the interval and the count are above zero.
  FixedDetector(const FixedSettings& settings, Instant now);

  void heard(Instant now) override { last_ = std::max(last_, now); }
  /// The silence, in intervals.
  [[nodiscard]] double suspicion(Instant now) const override;
  [[nodiscard]] Instant suspect_at() const override { return after(after(last_, silence_), margin_); }

 private:
  Instant last_;
  Duration interval_;
  Duration silence_;
  Duration margin_;
};

}  // namespace ballast
