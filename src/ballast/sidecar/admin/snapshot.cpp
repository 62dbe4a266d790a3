#include "ballast/sidecar/admin/snapshot.hpp"

namespace ballast::sidecar::admin {
namespace {

std::string_view state_of(const EndpointStatus& endpoint) {
  if (endpoint.unready) return "unready";
  if (endpoint.checks.is_down()) return "down";
  if (endpoint.ejected) return "ejected";
  const bool never_worked =
      endpoint.failures > 0 && endpoint.failures + endpoint.in_flight == endpoint.attempts;
  return never_worked || endpoint.failing ? "failing" : "in-use";
}

}  // namespace

Snapshot::Snapshot(Dependency& dependency, const HealthChecks& checks, Instant now) {
  for (Route& route : dependency.routes()) routes.push_back(route.pipeline.metrics(now));

  const config::Dependency& config = dependency.config();
  for (const EndpointStatus& endpoint : routes.front().endpoints) {
    const bool is_measured = endpoint.reply_time > Duration::zero();
    const std::string address = to_string(config.endpoints.at(endpoints.size()));
    endpoints.push_back(
        {.address = address,
         .status = endpoint,
         .state = state_of(endpoint),
         .failure_rate = endpoint.ejected ? std::nullopt : std::optional{endpoint.failure_rate},
         .latency = is_measured ? std::optional{endpoint.reply_time} : std::nullopt,
         .is_checked = config.health_check.has_value(),
         .last_failed_check = std::string{checks.last_failure(config.name, address)}});
  }
}

}  // namespace ballast::sidecar::admin
