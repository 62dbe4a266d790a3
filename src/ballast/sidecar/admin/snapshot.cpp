#include "ballast/sidecar/admin/snapshot.hpp"

#include <algorithm>

namespace ballast::sidecar::admin {
namespace {

/// Five failures in a row reach it.
constexpr double shown_as_failing = 0.4;
/// A penalty fades faster than the failure rate does. Below this rate, under 0.2 ms of it is left.
constexpr double penalty_has_faded = 0.001;

/// No call that has ended took longer than this.
Duration slowest_call(const std::vector<Metrics>& routes) {
  Duration slowest{};
  for (const Metrics& route : routes) {
    if (route.counts.latency.back() > 0) return forever;
    for (std::size_t i = 0; i < latency_bounds.size(); ++i) {
      if (route.counts.latency.at(i) > 0) slowest = std::max(slowest, latency_bounds.at(i));
    }
  }
  return slowest;
}

std::string_view state_of(const EndpointStatus& endpoint) {
  if (endpoint.ejected) return "ejected";
  const bool never_worked =
      endpoint.failures > 0 && endpoint.failures + endpoint.in_flight == endpoint.attempts;
  return never_worked || endpoint.failure_rate >= shown_as_failing ? "failing" : "in-use";
}

}  // namespace

Snapshot::Snapshot(Dependency& dependency, Instant now) {
  for (Route& route : dependency.routes()) routes.push_back(route.pipeline.metrics(now));
  const Duration slowest = slowest_call(routes);
  for (const EndpointStatus& endpoint : routes.front().endpoints) {
    // A 429 earns a penalty without being a failure, and is told by an estimate that no call came near.
    const bool is_measured = endpoint.latency > Duration::zero() && endpoint.latency <= slowest &&
                             endpoint.failure_rate < penalty_has_faded;
    endpoints.push_back(
        {.address = to_string(dependency.config().endpoints.at(endpoints.size())),
         .status = endpoint,
         .state = state_of(endpoint),
         .failure_rate = endpoint.ejected ? std::nullopt : std::optional{endpoint.failure_rate},
         .latency = is_measured ? std::optional{endpoint.latency} : std::nullopt});
  }
}

}  // namespace ballast::sidecar::admin
