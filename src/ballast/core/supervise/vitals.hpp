#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "ballast/core/detect/check_record.hpp"
#include "ballast/core/supervise/settings.hpp"

namespace ballast {

/// When to probe one run of a worker, and what the results add up to. Failed liveness condemns it, failed
/// readiness only takes its traffic away, and neither is probed until startup has passed. Not thread-safe.
class Vitals {
 public:
  /// Throws `std::invalid_argument` if some rules cannot work.
  Vitals(const VitalsSettings& settings, Instant launched);

  /// A probe to begin now. It is not due again until it has been reported.
  [[nodiscard]] std::optional<ProbeRole> next(Instant now);
  [[nodiscard]] Instant next_wake() const;
  void report(ProbeRole role, bool passed);
  /// Ends a probe that says nothing about the worker.
  void discount(ProbeRole role) { tracks_.at(static_cast<std::size_t>(role)).in_flight = false; }

  [[nodiscard]] bool has_started() const { return started_; }
  /// It has started, and passed its liveness probe at least once if it has one.
  [[nodiscard]] bool has_been_healthy() const { return started_ && was_live_; }
  [[nodiscard]] bool is_ready() const { return started_ && ready_ && !condemned_; }
  /// It should be restarted, and is probed no more.
  [[nodiscard]] bool is_condemned() const { return condemned_; }

 private:
  struct Track {
    std::optional<ProbeRules> rules;
    Instant due = never;
    bool in_flight = false;
    bool last_passed = false;
    CheckRecord record{};
  };

  [[nodiscard]] Instant due(ProbeRole role) const;

  std::array<Track, probe_roles.size()> tracks_;
  Instant launched_;
  bool started_;
  bool ready_;
  bool was_live_;
  bool was_ready_ = false;
  bool condemned_ = false;
};

}  // namespace ballast
