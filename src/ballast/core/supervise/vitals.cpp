#include "ballast/core/supervise/vitals.hpp"

#include <algorithm>
#include <utility>

namespace ballast {

Vitals::Vitals(const VitalsSettings& settings, Instant launched)
    : tracks_{{{.rules = settings.startup}, {.rules = settings.liveness}, {.rules = settings.readiness}}},
      launched_{launched},
      started_{!settings.startup},
      ready_{!settings.readiness},
      was_live_{!settings.liveness} {
  for (const ProbeRole role : probe_roles) {
    Track& track = tracks_.at(std::to_underlying(role));
    if (!track.rules) continue;
    refuse(flaws_in(*track.rules, role));
    track.due = after(launched, track.rules->delay);
    // A record lets its first result decide alone, and here the thresholds hold from the start.
    track.record.note(true, {});
    if (role == ProbeRole::readiness) track.record.note(false, {.failures = 1});
  }
}

Instant Vitals::due(ProbeRole role) const {
  const Track& track = tracks_.at(std::to_underlying(role));
  const bool is_its_turn = (role == ProbeRole::startup) != started_;
  return is_its_turn && !track.in_flight && !condemned_ ? track.due : never;
}

std::optional<ProbeRole> Vitals::next(Instant now) {
  constexpr Duration eager = std::chrono::milliseconds{50};
  for (const ProbeRole role : probe_roles) {
    if (due(role) > now) continue;
    Track& track = tracks_.at(std::to_underlying(role));
    Duration interval = track.rules->interval;
    // A worker that is up in a moment should not idle for a whole interval, and asking early harms nothing.
    if (role == ProbeRole::readiness && !was_ready_ && !track.last_passed)
      interval = std::min(interval, std::max(eager, between(launched_, now) / 2));
    track.due = after(now, interval);
    track.in_flight = true;
    return role;
  }
  return std::nullopt;
}

Instant Vitals::next_wake() const {
  return std::min({due(ProbeRole::startup), due(ProbeRole::liveness), due(ProbeRole::readiness)});
}

void Vitals::report(ProbeRole role, bool passed) {
  Track& track = tracks_.at(std::to_underlying(role));
  if (!std::exchange(track.in_flight, false)) return;
  track.last_passed = passed;
  track.record.note(passed, track.rules->thresholds);
  if (role == ProbeRole::readiness) {
    ready_ = !track.record.is_down();
    was_ready_ |= ready_;
  } else {
    started_ |= passed;
    was_live_ |= passed && role == ProbeRole::liveness;
    condemned_ |= track.record.is_down();
  }
}

}  // namespace ballast
