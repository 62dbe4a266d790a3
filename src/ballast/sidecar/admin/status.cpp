#include "ballast/sidecar/admin/status.hpp"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "ballast/sidecar/admin/version.hpp"

namespace ballast::sidecar::admin {
namespace {

namespace json = boost::json;

json::value describe(double number) { return number; }

json::value describe(Duration span) { return in_seconds(span); }

json::value describe(const BreakerStatus& breaker) {
  return {{"state", name_of(breaker.state)},
          {"window_calls", breaker.results.calls},
          {"failure_rate", breaker.results.failure_rate()},
          {"slow_rate", breaker.results.slow_rate()},
          {"times_opened", breaker.times_opened}};
}

json::value describe(const BulkheadStatus& bulkhead) {
  return {{"limit", bulkhead.limit},
          {"in_use", bulkhead.in_use},
          {"free_permits", bulkhead.free_permits()},
          {"waiting", bulkhead.waiting}};
}

template <class Value>
json::value or_null(const std::optional<Value>& value) {
  return value ? describe(*value) : nullptr;
}

json::object by_name(const auto& names, const auto& counts) {
  json::object object;
  for (std::size_t i = 0; i < names.size(); ++i) object[names.at(i)] = counts.at(i);
  return object;
}

json::value describe(const config::Route& route, const Metrics& metrics) {
  const Counts& counts = metrics.counts;
  const auto typical =
      metrics.typical_latency > Duration::zero() ? std::optional{metrics.typical_latency} : std::nullopt;
  return {{"match", route.match},
          {"calls", by_name(reason_names, counts.calls)},
          {"fallbacks", counts.fallbacks},
          {"attempts", counts.attempts},
          {"retries", counts.retries},
          {"retry_share", counts.retry_share()},
          {"retries_refused", by_name(no_retry_names, counts.retries_refused)},
          {"retry_tokens", or_null(metrics.retry_tokens)},
          {"breaker", or_null(metrics.breaker)},
          {"bulkhead", or_null(metrics.bulkhead)},
          {"streams", metrics.streams},
          {"p50_seconds", or_null(typical)},
          {"p99_seconds", or_null(metrics.p99_latency)}};
}

json::value describe(const config::Address& address, const EndpointStatus& endpoint) {
  return {{"address", to_string(address)},         {"ejected", endpoint.ejected},
          {"ejections", endpoint.ejections},       {"in_flight", endpoint.in_flight},
          {"attempts", endpoint.attempts},         {"failures", endpoint.failures},
          {"failure_rate", endpoint.failure_rate}, {"latency_seconds", in_seconds(endpoint.latency)}};
}

json::value describe(Dependency& dependency, Instant now) {
  const config::Dependency& config = dependency.config();
  json::array routes;
  json::array endpoints;
  for (Route& route : dependency.routes()) {
    const Metrics metrics = route.pipeline.metrics(now);
    routes.push_back(describe(route.config, metrics));
    for (std::size_t i = 0; i < metrics.endpoints.size(); ++i) {
      endpoints.push_back(describe(config.endpoints.at(i), metrics.endpoints[i]));
    }
  }
  return {{"name", config.name},
          {"inbound", dependency.is_inbound()},
          {"listen", to_string(config.listen)},
          {"routes", std::move(routes)},
          {"endpoints", std::move(endpoints)}};
}

}  // namespace

std::string status_json(const Overview& overview, Instant now) {
  json::array dependencies;
  for (Dependency& dependency : overview.dependencies) dependencies.push_back(describe(dependency, now));
  const json::value status{
      {"service", overview.file.service},
      {"version", version()},
      {"ready", !overview.stopping},
      {"uptime_seconds", std::chrono::floor<std::chrono::seconds>(between(overview.started, now)).count()},
      {"threads", overview.threads},
      {"dependencies", std::move(dependencies)}};
  return json::serialize(status) + '\n';
}

}  // namespace ballast::sidecar::admin
