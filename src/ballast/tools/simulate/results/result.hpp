#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "ballast/tools/simulate/plan/plan.hpp"

// What one run found.

namespace ballast::tools::simulate {

struct WindowResult {
  Figures figures{};
  /// By tier. They have only the `service_figures`.
  std::vector<Figures> tiers{};

  bool operator==(const WindowResult&) const = default;
};

/// One of the equal parts of a run. A user's request counts in the slice in which it was sent.
struct Slice {
  Duration from{};
  Duration length{};
  std::uint64_t requests = 0;
  std::uint64_t good = 0;
  /// Of the good ones.
  std::uint64_t degraded = 0;
  std::optional<double> p99{};
  /// By tier.
  std::vector<std::uint64_t> arrivals{};

  bool operator==(const Slice&) const = default;
};

/// What the sidecars of one link counted, over all its replicas and routes, and the warm-up too.
struct LinkResult {
  const Link* link = nullptr;
  std::uint64_t calls = 0;
  std::uint64_t failed = 0;
  std::uint64_t refused = 0;
  std::uint64_t retries = 0;
  std::uint64_t hedges = 0;
  std::uint64_t fallbacks = 0;
  std::uint64_t openings = 0;
  std::uint64_t ejections = 0;

  bool operator==(const LinkResult&) const = default;
};

inline constexpr auto link_counts = std::to_array<std::pair<std::string_view, std::uint64_t LinkResult::*>>({
    {"calls", &LinkResult::calls},
    {"failed", &LinkResult::failed},
    {"refused", &LinkResult::refused},
    {"retries", &LinkResult::retries},
    {"hedges", &LinkResult::hedges},
    {"fallbacks", &LinkResult::fallbacks},
    {"openings", &LinkResult::openings},
    {"ejections", &LinkResult::ejections},
});

struct Finding {
  const Expectation* expectation = nullptr;
  std::optional<double> value{};
  bool holds = false;

  bool operator==(const Finding&) const = default;
};

/// It points into its plan, and its lists are in the order of the plan's.
struct Result {
  const Plan* plan = nullptr;
  std::vector<WindowResult> windows{};
  std::vector<Slice> slices{};
  std::vector<LinkResult> links{};
  std::vector<Finding> findings{};

  bool operator==(const Result&) const = default;
};

[[nodiscard]] inline bool all_hold(std::span<const Result> results) {
  return std::ranges::all_of(
      results, [](const Result& result) { return std::ranges::all_of(result.findings, &Finding::holds); });
}

}  // namespace ballast::tools::simulate
