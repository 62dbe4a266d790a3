#include "ballast/sidecar/admin/metrics.hpp"

#include <array>
#include <sstream>

#include <prometheus/text_serializer.h>

#include "ballast/sidecar/admin/samples.hpp"
#include "ballast/sidecar/admin/version.hpp"

namespace ballast::sidecar::admin {
namespace {

constexpr auto counter = prometheus::MetricType::Counter;
constexpr auto gauge = prometheus::MetricType::Gauge;
constexpr auto histogram = prometheus::MetricType::Histogram;

/// A figure that every `Subject` has.
template <class Subject>
struct Metric {
  prometheus::MetricType type;
  std::string_view name;
  std::string_view help;
  void (*read)(const Subject&, Samples&);
};

void read_refusals(const Metrics& route, Samples& out) {
  for (std::size_t i = 0; i < reason_names.size(); ++i) {
    const auto reason = static_cast<Reason>(i);
    if (is_refusal(reason)) out.add(route.counts.ended(reason), "reason", name_of(reason));
  }
}

void read_state(const BreakerStatus& breaker, Samples& out) {
  for (const std::string_view state : breaker_state_names) {
    out.add(state == name_of(breaker.state), "state", state);
  }
}

// NOLINTBEGIN(modernize-use-designated-initializers): the rows of a table
// clang-format off
constexpr auto process_metrics = std::to_array<Metric<Overview>>({
    {gauge, "build_info", "Always 1, with the program's version as a label.",
     [](auto& /*process*/, auto& out) { out.add(1, "version", version()); }},
    {gauge, "ready", "1 while serving, and 0 once stopping.",
     [](auto& process, auto& out) { out.add(!process.stopping); }},
    {gauge, "worker_threads", "Threads that serve calls.",
     [](auto& process, auto& out) { out.add(process.threads); }},
    {counter, "access_log_dropped_lines_total", "Lines that the access log could not take.",
     [](auto& process, auto& out) { if (process.access_log) out.add(process.access_log->dropped()); }},
});

constexpr auto route_metrics = std::to_array<Metric<Metrics>>({
    {counter, "calls_total", "Calls that have ended, by why they did, before any fallback.",
     [](auto& route, auto& out) { out.add_each(route.counts.calls, "reason", reason_names); }},
    {counter, "refusals_total", "Calls that Ballast refused, by why it did.", read_refusals},
    {counter, "fallbacks_total", "Calls that a fallback answered.",
     [](auto& route, auto& out) { out.add(route.counts.fallbacks); }},
    {histogram, "call_duration_seconds", "How long the calls that made an attempt took.",
     [](auto& route, auto& out) { out.add_latencies(route.counts); }},
    {counter, "attempts_total", "Attempts of the calls that have ended.",
     [](auto& route, auto& out) { out.add(route.counts.attempts); }},
    {counter, "retries_total", "Attempts that followed a failed one.",
     [](auto& route, auto& out) { out.add(route.counts.retries); }},
    {gauge, "retry_ratio", "Retries as a share of all attempts since the start.",
     [](auto& route, auto& out) { out.add(route.counts.retry_share()); }},
    {counter, "retries_refused_total", "Attempts that went wrong and were not retried, by why not.",
     [](auto& route, auto& out) { out.add_each(route.counts.retries_refused, "cause", no_retry_names); }},
    {gauge, "retry_budget_tokens", "Retries that the budget would pay for now.",
     [](auto& route, auto& out) { out.add(route.retry_tokens); }},
    {gauge, "streams", "Long-lived streams that are open.",
     [](auto& route, auto& out) { out.add(route.streams); }},
});

constexpr auto breaker_metrics = std::to_array<Metric<BreakerStatus>>({
    {gauge, "breaker_state", "1 for the state that the breaker is in, and 0 for the others.", read_state},
    {gauge, "breaker_failure_ratio", "The share of the calls in the breaker's window that failed.",
     [](auto& breaker, auto& out) { out.add(breaker.results.failure_rate()); }},
    {gauge, "breaker_slow_ratio", "The share of the calls in the breaker's window that were slow.",
     [](auto& breaker, auto& out) { out.add(breaker.results.slow_rate()); }},
    {gauge, "breaker_window_calls", "Calls in the breaker's window.",
     [](auto& breaker, auto& out) { out.add(breaker.results.calls); }},
    {counter, "breaker_opened_total", "Times that the breaker has opened.",
     [](auto& breaker, auto& out) { out.add(breaker.times_opened); }},
});

constexpr auto bulkhead_metrics = std::to_array<Metric<BulkheadStatus>>({
    {gauge, "bulkhead_permits", "Calls that may run at once.",
     [](auto& bulkhead, auto& out) { out.add(bulkhead.limit); }},
    {gauge, "bulkhead_free_permits", "Permits that no call holds.",
     [](auto& bulkhead, auto& out) { out.add(bulkhead.free_permits()); }},
    {gauge, "bulkhead_waiters", "Calls that wait for a permit.",
     [](auto& bulkhead, auto& out) { out.add(bulkhead.waiting); }},
});

constexpr auto endpoint_metrics = std::to_array<Metric<EndpointStatus>>({
    {gauge, "endpoint_ejected", "1 while the endpoint is ejected.",
     [](auto& endpoint, auto& out) { out.add(endpoint.ejected); }},
    {counter, "endpoint_ejections_total", "Times that the endpoint was ejected.",
     [](auto& endpoint, auto& out) { out.add(endpoint.ejections); }},
    {gauge, "endpoint_attempts_in_flight", "Attempts that the endpoint is working on.",
     [](auto& endpoint, auto& out) { out.add(endpoint.in_flight); }},
    {counter, "endpoint_attempts_total", "Attempts that went to the endpoint.",
     [](auto& endpoint, auto& out) { out.add(endpoint.attempts); }},
    {counter, "endpoint_failures_total", "Attempts that failed there.",
     [](auto& endpoint, auto& out) { out.add(endpoint.failures); }},
    {gauge, "endpoint_failure_ratio", "The share of roughly its last ten attempts that failed.",
     [](auto& endpoint, auto& out) { out.add(endpoint.failure_rate); }},
    {gauge, "endpoint_latency_seconds", "The estimate by which it is chosen; a failure counts as slow.",
     [](auto& endpoint, auto& out) { out.add(endpoint.latency); }},
});
// clang-format on
// NOLINTEND(modernize-use-designated-initializers)

template <class Subject>
using Labelled = std::vector<std::pair<Labels, Subject>>;

/// A family at a time, so that a large file's samples are never all in memory at once.
template <class Subject, std::size_t Size>
void write(std::ostream& out, const std::array<Metric<Subject>, Size>& metrics,
           const Labelled<Subject>& subjects) {
  for (const Metric<Subject>& metric : metrics) {
    std::vector<prometheus::MetricFamily> families(1);
    prometheus::MetricFamily& family = families.front();
    family.name = "ballast_" + std::string{metric.name};
    family.help = metric.help;
    family.type = metric.type;
    for (const auto& [labels, subject] : subjects) {
      Samples samples{family, labels};
      metric.read(subject, samples);
    }
    if (!family.metric.empty()) prometheus::TextSerializer{}.Serialize(out, families);
  }
}

}  // namespace

std::string metrics_text(const Overview& overview, Instant now) {
  Labelled<Metrics> routes;
  Labelled<BreakerStatus> breakers;
  Labelled<BulkheadStatus> bulkheads;
  Labelled<EndpointStatus> endpoints;
  for (Dependency& dependency : overview.dependencies) {
    const Label owner{.name = "dependency", .value = dependency.config().name};
    for (Route& route : dependency.routes()) {
      const auto& [labels, metrics] = routes.emplace_back(
          Labels{owner, {.name = "route", .value = route.config.match}}, route.pipeline.metrics(now));
      if (metrics.breaker) breakers.emplace_back(labels, *metrics.breaker);
      if (metrics.bulkhead) bulkheads.emplace_back(labels, *metrics.bulkhead);
      for (std::size_t i = 0; i < metrics.endpoints.size(); ++i) {
        const Label address{.name = "endpoint", .value = to_string(dependency.config().endpoints.at(i))};
        endpoints.emplace_back(Labels{owner, address}, metrics.endpoints[i]);
      }
    }
  }

  std::ostringstream out;
  write(out, process_metrics, {{Labels{}, overview}});
  write(out, route_metrics, routes);
  write(out, breaker_metrics, breakers);
  write(out, bulkhead_metrics, bulkheads);
  write(out, endpoint_metrics, endpoints);
  return std::move(out).str();
}

}  // namespace ballast::sidecar::admin
