#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/sidecar/dependency.hpp"
#include "ballast/sidecar/health/health_checks.hpp"

namespace ballast::sidecar::admin {

/// The refusals of the stages that have a `mode`.
inline constexpr std::array observable_refusals{Reason::rate_limited, Reason::breaker_open,
                                                Reason::bulkhead_full};

/// An endpoint's health, with the figures that were measured kept apart from those that only steer choices.
struct EndpointView {
  std::string address;
  EndpointStatus status;
  /// "in-use", "failing", "unready", "ejected" or "down".
  std::string_view state;
  /// Nothing while it is ejected.
  std::optional<double> failure_rate;
  /// Nothing while it is unknown, or the estimate still holds the penalty for a bad reply.
  std::optional<Duration> latency;
  /// Whether its dependency has a `health_check`.
  bool is_checked;
  /// Empty if no check has failed.
  std::string last_failed_check;
};

/// One dependency at one moment.
struct Snapshot {
  Snapshot(Dependency& dependency, const HealthChecks& checks, Instant now);

  /// In the order of the dependency's.
  std::vector<Metrics> routes;
  std::vector<EndpointView> endpoints;
};

}  // namespace ballast::sidecar::admin
