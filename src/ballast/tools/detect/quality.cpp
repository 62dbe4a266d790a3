#include "ballast/tools/detect/quality.hpp"

namespace ballast::tools::detect {

Quality replay(Detector& detector, std::span<const Duration> gaps, Duration outage) {
  Quality quality;
  Instant now = replay_start;
  Duration alive{};
  Duration suspected{};
  double detection_times = 0;  // their integral over all the moments at which the peer was trusted
  for (const Duration gap : gaps) {
    if (gap < outage) {
      const Duration patience = between(now, detector.suspect_at());
      const Duration trusted = std::min(gap, patience);
      detection_times += in_seconds(trusted) * in_seconds(patience - (trusted / 2));
      quality.worst_detection = std::max(quality.worst_detection, patience);
      alive += gap;
      suspected += gap - trusted;
      if (gap > patience) ++quality.mistakes;
    }
    detector.heard(now += gap);
  }

  if (alive > suspected)
    quality.mean_detection = scaled(std::chrono::seconds{1}, detection_times / in_seconds(alive - suspected));
  if (const auto mistakes = static_cast<Duration::rep>(quality.mistakes); mistakes > 0) {
    quality.between_mistakes = alive / mistakes;
    quality.mistake_duration = suspected / mistakes;
  }
  return quality;
}

}  // namespace ballast::tools::detect
