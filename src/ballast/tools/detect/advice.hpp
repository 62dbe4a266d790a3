#pragma once

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "ballast/core/detect/fixed.hpp"
#include "ballast/core/detect/phi.hpp"
#include "ballast/tools/detect/quality.hpp"

namespace ballast::tools::detect {

/// One detector with one threshold, and how it did.
struct Trial {
  std::variant<FixedSettings, PhiSettings> settings;
  Quality quality;
};

/// Replays `gaps` to each detector at each of its usual thresholds.
[[nodiscard]] std::vector<Trial> survey(std::span<const Duration> gaps, Duration interval, Duration outage);

struct Goal {
  /// The longest mean detection time.
  std::optional<Duration> detect_in{};
  /// The shortest mean time between mistakes.
  std::optional<Duration> mistake_every{};

  [[nodiscard]] bool is_met_by(const Quality& quality) const;
};

/// Of the trials that meet the goal, the one with the fewest mistakes if it bounds the detection time, and
/// otherwise the fastest. Null if none meets it.
[[nodiscard]] const Trial* recommend(std::span<const Trial> trials, const Goal& goal);

/// The shortest gap that looks more like an outage than like lost heartbeats, and is not yet taken for one.
[[nodiscard]] std::optional<Duration> likely_outage(std::span<const Duration> gaps, Duration usual_gap,
                                                    Duration outage);

/// How long a trace must be to bear the goal out: three times its span between mistakes, since a rate any
/// higher would then, 19 times in 20, have shown.
[[nodiscard]] Duration length_to_prove(const Goal& goal);

}  // namespace ballast::tools::detect
