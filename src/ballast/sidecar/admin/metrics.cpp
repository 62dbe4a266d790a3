#include "ballast/sidecar/admin/metrics.hpp"

#include <array>
#include <limits>
#include <sstream>

#include <prometheus/text_serializer.h>

#include "ballast/config/text.hpp"
#include "ballast/sidecar/admin/samples.hpp"
#include "ballast/sidecar/admin/snapshot.hpp"
#include "ballast/sidecar/admin/version.hpp"
#include "ballast/sidecar/members/membership.hpp"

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

void read_would_refuse(const Metrics& route, Samples& out) {
  for (const Reason reason : observable_refusals) {
    out.add(route.counts.would_have_ended(reason), "reason", name_of(reason));
  }
}

void read_time_left(const Override& held, Samples& out) {
  out.add(held.left == forever ? std::numeric_limits<double>::infinity() : in_seconds(held.left));
}

void read_checks(const EndpointView& endpoint, Samples& out) {
  if (!endpoint.is_checked) return;
  out.add(endpoint.status.checks.passed(), "result", "passed");
  out.add(endpoint.status.checks.failed(), "result", "failed");
}

void read_state(const BreakerStatus& breaker, Samples& out) {
  for (const std::string_view state : breaker_state_names) {
    out.add(state == name_of(breaker.state), "state", state);
  }
}

void read_child_state(const ChildView& child, Samples& out) {
  for (const std::string_view state : child_state_names)
    out.add(state == name_of(child.state), "state", state);
}

void read_member_states(const MembersView& members, Samples& out) {
  std::array<std::size_t, gossip::state_names.size()> counts{};
  for (const MembersView::Row& row : members.rows) ++counts.at(std::to_underlying(row.member.state));
  out.add_each(counts, "state", gossip::state_names);
}

void read_member_phis(const MembersView& members, Samples& out) {
  for (const MembersView::Row& row : members.rows) {
    if (row.phi) out.add(*row.phi, "member", config::visible(row.member.name));
  }
}

// NOLINTBEGIN(modernize-use-designated-initializers): the rows of a table
// clang-format off
constexpr auto process_metrics = std::to_array<Metric<Overview>>({
    {gauge, "build_info", "Always 1, with the program's version as a label.",
     [](auto& /*process*/, auto& out) { out.add(1, "version", version()); }},
    {gauge, "ready", "1 while /ready answers 200, and otherwise 0.",
     [](auto& process, auto& out) { out.add(process.is_ready()); }},
    {counter, "reloads_total", "Times that the file was read again, by whether it was applied.",
     [](auto& process, auto& out) { out.add(process.reloads.applied, "result", "applied");
                                    out.add(process.reloads.refused, "result", "refused"); }},
    {gauge, "file_in_force", "1 unless the last reload was refused.",
     [](auto& process, auto& out) { out.add(process.reloads.problem.empty()); }},
    {gauge, "worker_threads", "Threads that serve calls.",
     [](auto& process, auto& out) { out.add(process.threads); }},
    {counter, "access_log_dropped_lines_total", "Lines that the access log could not take.",
     [](auto& process, auto& out) { if (process.access_log) out.add(process.access_log->dropped()); }},
});

constexpr auto route_metrics = std::to_array<Metric<Metrics>>({
    {counter, "calls_total", "Calls that have ended, by why they did, before any fallback.",
     [](auto& route, auto& out) { out.add_each(route.counts.calls, "reason", reason_names); }},
    {counter, "refusals_total", "Calls that Ballast refused, by why it did.", read_refusals},
    {counter, "would_refuse_total", "Refusals that a stage in observe mode only counted, by reason.", read_would_refuse},
    {counter, "fallbacks_total", "Calls that a fallback answered.",
     [](auto& route, auto& out) { out.add(route.counts.fallbacks); }},
    {gauge, "fallback_active_seconds", "How long fallbacks have been answering; 0 if they are not.",
     [](auto& route, auto& out) { out.add(route.fallback.active_for); }},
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

constexpr auto hedge_metrics = std::to_array<Metric<Metrics>>({
    {counter, "hedges_total", "Second copies of reads that were sent.",
     [](auto& route, auto& out) { out.add(route.counts.hedges); }},
    {counter, "hedges_won_total", "Hedges whose reply was the call's answer.",
     [](auto& route, auto& out) { out.add(route.counts.hedges_won); }},
    {gauge, "hedge_win_ratio", "The share of roughly the last sixteen hedges that won.",
     [](auto& route, auto& out) { if (route.counts.hedges > 0) out.add(route.hedge->win_rate); }},
    {counter, "hedges_refused_total", "Hedges that were due and were not sent, by why not.",
     [](auto& route, auto& out) { out.add_each(route.counts.hedges_refused, "cause", no_hedge_names); }},
    {gauge, "hedge_delay_seconds", "How long a first attempt gets by itself.",
     [](auto& route, auto& out) { out.add(route.hedge->delay); }},
    {gauge, "hedge_budget_tokens", "Hedges that the budget would pay for now.",
     [](auto& route, auto& out) { out.add(route.hedge->tokens); }},
    {counter, "ties_broken_total", "Tied pairs of which one copy never ran.",
     [](auto& route, auto& out) { out.add(route.counts.ties_broken); }},
});

constexpr auto tenant_metrics = std::to_array<Metric<TenantTableStatus>>({
    {gauge, "tenants_tracked", "Tenants in the fullest of the stages' tables.",
     [](auto& table, auto& out) { out.add(table.tracked); }},
    {counter, "tenant_overflows_total", "Times that a call found a table full, and shared one limit.",
     [](auto& table, auto& out) { out.add(table.overflowed); }},
});

constexpr auto override_metrics = std::to_array<Metric<Override>>({
    {gauge, "forced", "1 for each breaker or fallback that is forced.",
     [](auto& /*held*/, auto& out) { out.add(1); }},
    {gauge, "forced_remaining_seconds", "The time until the override expires; +Inf if it does not.", read_time_left},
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
    {gauge, "bulkhead_permits", "Calls that may run at once; of an adaptive limit, its value now.",
     [](auto& bulkhead, auto& out) { out.add(bulkhead.limit); }},
    {gauge, "bulkhead_free_permits", "Permits that no call holds.",
     [](auto& bulkhead, auto& out) { out.add(bulkhead.free_permits()); }},
    {gauge, "bulkhead_waiters", "Calls that wait for a permit.",
     [](auto& bulkhead, auto& out) { out.add(bulkhead.waiting); }},
});

constexpr auto endpoint_metrics = std::to_array<Metric<EndpointView>>({
    {gauge, "endpoint_ejected", "1 while the endpoint is ejected.",
     [](auto& endpoint, auto& out) { out.add(endpoint.status.ejected); }},
    {counter, "endpoint_ejections_total", "Times that the endpoint was ejected.",
     [](auto& endpoint, auto& out) { out.add(endpoint.status.ejections); }},
    {gauge, "endpoint_attempts_in_flight", "Attempts that the endpoint is working on.",
     [](auto& endpoint, auto& out) { out.add(endpoint.status.in_flight); }},
    {counter, "endpoint_attempts_total", "Attempts that went to the endpoint.",
     [](auto& endpoint, auto& out) { out.add(endpoint.status.attempts); }},
    {counter, "endpoint_failures_total", "Attempts that failed there.",
     [](auto& endpoint, auto& out) { out.add(endpoint.status.failures); }},
    {gauge, "endpoint_failure_ratio", "The share of roughly its last ten attempts that failed.",
     [](auto& endpoint, auto& out) { out.add(endpoint.failure_rate); }},
    {gauge, "endpoint_latency_seconds", "Its recent latency, unless bad replies hide that.",
     [](auto& endpoint, auto& out) { out.add(endpoint.latency); }},
    {gauge, "endpoint_cost_seconds", "The estimate by which it is chosen; a bad reply counts as slow.",
     [](auto& endpoint, auto& out) { out.add(endpoint.status.latency); }},
    {gauge, "endpoint_down", "1 while its health checks say that the endpoint is down.",
     [](auto& endpoint, auto& out) { if (endpoint.is_checked) out.add(endpoint.status.checks.is_down()); }},
    {counter, "endpoint_checks_total", "Health checks of the endpoint, by their result.", read_checks},
});

constexpr auto store_metrics = std::to_array<Metric<StoreView>>({
    {gauge, "store_up", "1 unless the last transaction or attempt to connect failed.",
     [](auto& store, auto& out) { out.add(!store.status.failure); }},
    {counter, "store_transactions_total", "Transactions that were committed.",
     [](auto& store, auto& out) { out.add(store.status.transactions); }},
    {counter, "store_failures_total", "Transactions that failed.",
     [](auto& store, auto& out) { out.add(store.status.failures); }},
    {gauge, "store_owed_steps", "Results and releases that are still to be stored.",
     [](auto& store, auto& out) { out.add(store.status.owed); }},
    {gauge, "keys_unknown", "The service's keys whose outcome is unknown, as last counted in the store.",
     [](auto& store, auto& out) { out.add(store.unknown_keys); }},
});

constexpr auto write_metrics = std::to_array<Metric<WriteCounts::Values>>({
    {counter, "writes_total", "Writes with a key, token or fence, by what became of them.",
     [](auto& counts, auto& out) { out.add_each(counts, "result", WriteCounts::names); }},
});

constexpr auto child_metrics = std::to_array<Metric<ChildView>>({
    {gauge, "child_state", "1 for the supervised child's present state, and 0 for the others.", read_child_state},
    {gauge, "child_ready", "1 while the child is ready.",
     [](auto& child, auto& out) { out.add(child.ready); }},
    {counter, "child_restarts_total", "Times that the child was started again.",
     [](auto& child, auto& out) { out.add(child.restarts); }},
});

constexpr auto fault_metrics = std::to_array<Metric<std::uint64_t>>({
    {gauge, "fault_hits", "How often the faults that a drill now injects have had an effect.",
     [](auto& hits, auto& out) { out.add(hits); }},
});

constexpr auto queue_metrics = std::to_array<Metric<QueueView>>({
    {counter, "queue_events_total", "Requests offered to a queue, and attempts to deliver, by what came of them.",
     [](auto& queue, auto& out) { out.add_each(queue.events, "event", queue_event_names); }},
    {gauge, "queue_waiting", "Requests that wait or are being delivered, as last counted in the store.",
     [](auto& queue, auto& out) { if (queue.census) out.add(queue.census->waiting); }},
    {gauge, "queue_undeliverable", "Requests that need an operator, as last counted in the store.",
     [](auto& queue, auto& out) { if (queue.census) out.add(queue.census->undeliverable); }},
    {gauge, "queue_oldest_seconds", "The age of the oldest request that waits.",
     [](auto& queue, auto& out) { if (queue.census) out.add(queue.census->longest_wait); }},
});

constexpr auto member_metrics = std::to_array<Metric<MembersView>>({
    {gauge, "members", "The members that are known, by state.", read_member_states},
    {gauge, "member_phi", "How suspicious the silence is of each member that this one watches.", read_member_phis},
    {gauge, "member_advertised", "1 while this sidecar offers its service to the others.",
     [](auto& members, auto& out) { out.add(members.advertised); }},
    {gauge, "coordinator_up", "1 unless the last visit to the coordinator failed.",
     [](auto& members, auto& out) { if (members.coordinator) out.add(!members.coordinator->failure); }},
});

constexpr auto service_metrics = std::to_array<Metric<std::size_t>>({
    {gauge, "dependency_members", "Ready members of the service that the dependency names.",
     [](auto& count, auto& out) { out.add(count); }},
});

constexpr auto gossip_metrics = std::to_array<Metric<gossip::Counts>>({
    {counter, "gossip_sent_total", "Datagrams of gossip that were sent.",
     [](auto& counts, auto& out) { out.add(counts.sent); }},
    {counter, "gossip_sent_bytes_total", "The bytes in them.",
     [](auto& counts, auto& out) { out.add(counts.sent_bytes); }},
    {counter, "gossip_dropped_total", "Datagrams that were received and dropped, by cause.",
     [](auto& counts, auto& out) { out.add_each(counts.dropped, "cause", gossip::drop_names); }},
    {counter, "gossip_suspicions_total", "Times that a member came under suspicion here.",
     [](auto& counts, auto& out) { out.add(counts.suspicions); }},
    {counter, "gossip_convictions_total", "Times that a member was taken for dead here.",
     [](auto& counts, auto& out) { out.add(counts.convictions); }},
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

Labels labels_of(std::string_view dependency, std::string_view label, std::string_view text) {
  return {{.name = "dependency", .value = std::string{dependency}},
          {.name = std::string{label}, .value = std::string{text}}};
}

Labelled<ChildView> labelled(const std::vector<ChildView>& children) {
  Labelled<ChildView> all;
  for (const ChildView& child : children)
    all.emplace_back(Labels{{.name = "child", .value = child.name}}, child);
  return all;
}

/// Faults that differ only in their details share a sample.
Labelled<std::uint64_t> labelled(const faults::Injector& injector) {
  Labelled<std::uint64_t> all;
  for (const auto& injected : injector.injected()) {
    const Labels labels{{.name = "kind", .value = std::string{injected->fault.kind_name()}},
                        {.name = "target", .value = injected->fault.target()}};
    const auto same = std::ranges::find(all, labels, [](const auto& sample) { return sample.first; });
    (same != all.end() ? *same : all.emplace_back(labels, 0)).second += injected->hits;
  }
  return all;
}

Labelled<Override> labelled(const std::vector<Override>& overrides) {
  Labelled<Override> all;
  for (const Override& held : overrides) {
    Labels& labels =
        all.emplace_back(labels_of(held.dependency.config().name, "route", held.route.config.match), held)
            .first;
    labels.push_back({.name = "stage", .value = std::string{held.setting.stage_name()}});
    labels.push_back({.name = "position", .value = std::string{held.setting.position_name()}});
  }
  return all;
}

void write_members(std::ostream& out, const Overview& overview, Instant now) {
  const MembersView members = overview.membership->view();
  write(out, member_metrics, {{Labels{}, members}});
  if (members.gossip) write(out, gossip_metrics, {{Labels{}, *members.gossip}});
  Labelled<std::size_t> services;
  for (Dependency& dependency : overview.generation->each_dependency()) {
    const config::Dependency& config = dependency.config();
    if (config.service.empty()) continue;
    const Metrics metrics = dependency.routes().front().pipeline.metrics(now);
    services.emplace_back(labels_of(config.name, "service", config.service),
                          std::ranges::count(metrics.endpoints, false, &EndpointStatus::unready));
  }
  write(out, service_metrics, services);
}

}  // namespace

std::string metrics_text(const Overview& overview, Instant now) {
  Labelled<Metrics> routes;
  Labelled<Metrics> hedged;
  Labelled<BreakerStatus> breakers;
  Labelled<BulkheadStatus> bulkheads;
  Labelled<TenantTableStatus> tenants;
  Labelled<EndpointView> endpoints;
  Labelled<WriteCounts::Values> writes;
  Labelled<QueueView> queues;
  for (Dependency& dependency : overview.generation->each_dependency()) {
    const std::string& name = dependency.config().name;
    const Snapshot snapshot{dependency, overview.health_checks, now};
    for (std::size_t i = 0; i < snapshot.routes.size(); ++i) {
      const auto& [labels, metrics] = routes.emplace_back(
          labels_of(name, "route", dependency.routes()[i].config.match), snapshot.routes[i]);
      if (metrics.hedge) hedged.emplace_back(labels, metrics);
      if (metrics.breaker) breakers.emplace_back(labels, *metrics.breaker);
      if (metrics.bulkhead) bulkheads.emplace_back(labels, *metrics.bulkhead);
      if (metrics.tenants) tenants.emplace_back(labels, *metrics.tenants);
    }
    if (std::ranges::any_of(dependency.routes(), &Route::guards_writes))
      writes.emplace_back(Labels{{.name = "dependency", .value = name}}, dependency.writes().values());
    if (config::has_queue(dependency.config()))
      queues.emplace_back(Labels{{.name = "dependency", .value = name}}, dependency.queue().view());
    for (const EndpointView& endpoint : snapshot.endpoints) {
      endpoints.emplace_back(labels_of(name, "endpoint", endpoint.address), endpoint);
    }
  }

  std::ostringstream out;
  write(out, process_metrics, {{Labels{}, overview}});
  write(out, route_metrics, routes);
  write(out, hedge_metrics, hedged);
  write(out, breaker_metrics, breakers);
  write(out, bulkhead_metrics, bulkheads);
  write(out, tenant_metrics, tenants);
  write(out, override_metrics, labelled(overview.switchboard.overrides(now)));
  write(out, endpoint_metrics, endpoints);
  write(out, write_metrics, writes);
  write(out, queue_metrics, queues);
  write(out, fault_metrics, labelled(*overview.injector));
  write(out, child_metrics, labelled(overview.children()));
  if (overview.durables != nullptr) write(out, store_metrics, {{Labels{}, overview.durables->view()}});
  if (overview.membership != nullptr) write_members(out, overview, now);
  return std::move(out).str();
}

}  // namespace ballast::sidecar::admin
