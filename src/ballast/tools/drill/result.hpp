#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "ballast/tools/drill/plan.hpp"

namespace ballast::tools::drill {

/// Something that was expected beforehand, and what was found.
struct Finding {
  bool holds = false;
  std::string subject{};
  std::string expected{};
  std::string found{};
};

/// The steady state, a stage or the recovery, as it went.
struct Phase {
  std::string name{};
  /// Null unless it is a stage.
  const Stage* stage = nullptr;
  Span seen{};
  /// By the stage's faults.
  std::vector<std::uint64_t> hits{};
  std::vector<Finding> findings{};

  [[nodiscard]] bool holds() const { return std::ranges::all_of(findings, &Finding::holds); }
};

/// It points into its plan.
struct Result {
  std::vector<Phase> phases{};
  /// The stages that were never begun.
  std::vector<const Stage*> skipped{};
  /// Why it was cut short.
  std::optional<std::string> abort{};
  /// For charts, in a bounded number of steps.
  std::vector<Span> timeline{};

  [[nodiscard]] bool has_passed() const { return std::ranges::all_of(phases, &Phase::holds); }
  /// In seconds from the start.
  [[nodiscard]] double time_of(Instant moment) const {
    return in_seconds(between(phases.at(0).seen.from, moment));
  }
};

}  // namespace ballast::tools::drill
