#include "ballast/tools/detect/advice.hpp"

#include <algorithm>
#include <tuple>

namespace ballast::tools::detect {

std::vector<Trial> survey(std::span<const Duration> gaps, Duration interval, Duration outage) {
  std::vector<Trial> trials;
  for (const std::uint32_t missed : {1U, 2U, 3U, 4U, 5U, 6U, 8U, 10U, 15U, 20U}) {
    const FixedSettings settings{.interval = interval, .missed = missed};
    FixedDetector detector{settings, replay_start};
    trials.push_back({.settings = settings, .quality = replay(detector, gaps, outage)});
  }
  for (const double threshold : {1, 2, 3, 4, 5, 6, 8, 10, 12, 16}) {
    const PhiSettings settings{.interval = interval, .threshold = threshold};
    PhiDetector detector{settings, replay_start};
    trials.push_back({.settings = settings, .quality = replay(detector, gaps, outage)});
  }
  return trials;
}

bool Goal::is_met_by(const Quality& quality) const {
  return quality.mean_detection <= detect_in.value_or(forever) &&
         quality.between_mistakes.value_or(forever) >= mistake_every.value_or(Duration::zero());
}

const Trial* recommend(std::span<const Trial> trials, const Goal& goal) {
  const auto is_better = [&goal](const Quality& one, const Quality& other) {
    if (!goal.detect_in) return one.mean_detection < other.mean_detection;
    // Among equals, the slower has more to spare for what the trace did not show.
    return std::tie(one.mistakes, other.mean_detection) < std::tie(other.mistakes, one.mean_detection);
  };
  const Trial* best = nullptr;
  for (const Trial& trial : trials) {
    if (goal.is_met_by(trial.quality) && (best == nullptr || is_better(trial.quality, best->quality)))
      best = &trial;
  }
  return best;
}

std::optional<Duration> likely_outage(std::span<const Duration> gaps, Duration usual_gap, Duration outage) {
  // Well beyond the patience of the slowest fixed detector in the survey.
  const Duration least = std::max<Duration>(scaled(usual_gap, 30), std::chrono::milliseconds{1});
  Duration shortest = outage;
  for (const Duration gap : gaps) {
    if (gap >= least) shortest = std::min(shortest, gap);
  }
  return shortest < outage ? std::optional{shortest} : std::nullopt;
}

Duration length_to_prove(const Goal& goal) {
  return scaled(goal.mistake_every.value_or(Duration::zero()), 3);
}

}  // namespace ballast::tools::detect
