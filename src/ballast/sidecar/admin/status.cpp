#include "ballast/sidecar/admin/status.hpp"

#include <fstream>
#include <numeric>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <unistd.h>

#include "ballast/sidecar/admin/members.hpp"
#include "ballast/sidecar/admin/snapshot.hpp"
#include "ballast/sidecar/admin/version.hpp"
#include "ballast/sidecar/members/membership.hpp"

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

json::value describe(const TenantTableStatus& tenants) {
  return {{"tracked", tenants.tracked}, {"overflowed", tenants.overflowed}};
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

json::value describe(const HedgeStatus& hedge, const Counts& counts) {
  return {{"sent", counts.hedges},
          {"won", counts.hedges_won},
          {"win_rate", counts.hedges > 0 ? json::value(hedge.win_rate) : nullptr},
          {"refused", by_name(no_hedge_names, counts.hedges_refused)},
          {"delay_seconds", or_null(hedge.delay)},
          {"tokens", hedge.tokens},
          {"ties_broken", counts.ties_broken}};
}

json::object would_refuse(const Counts& counts) {
  json::object object;
  for (const Reason reason : observable_refusals) object[name_of(reason)] = counts.would_have_ended(reason);
  return object;
}

/// The settings that give the figures their meaning.
json::value describe(const config::Rules& rules) {
  constexpr auto fallback_names = std::to_array<std::string_view>({"static", "stale", "dependency", "queue"});
  static_assert(fallback_names.size() == std::variant_size_v<config::Fallback>);
  json::array fallbacks;
  for (const config::Fallback& fallback : rules.fallback)
    fallbacks.emplace_back(fallback_names.at(fallback.index()));
  const PolicySettings& policy = rules.policy;
  const std::optional<Rate> rate = policy.rate_limit.enabled ? policy.rate_limit.rate : std::nullopt;
  return {{"calls_per_second", rate ? describe(rate->calls / in_seconds(rate->per)) : nullptr},
          {"rate_is_per_tenant", policy.rate_limit.is_per_tenant()},
          {"timeout_seconds", policy.timeout == forever ? nullptr : describe(policy.timeout)},
          {"attempts", policy.retry.enabled ? policy.retry.attempts : 1},
          {"fallback", std::move(fallbacks)}};
}

json::value describe(const Dependency& dependency, const Route& route, const Metrics& metrics) {
  const Counts& counts = metrics.counts;
  const auto typical =
      metrics.typical_latency > Duration::zero() ? std::optional{metrics.typical_latency} : std::nullopt;
  return {{"name", route_name(dependency, route)},
          {"match", route.config.match},
          {"settings", describe(route.config.rules)},
          {"calls", by_name(reason_names, counts.calls)},
          {"fallbacks", counts.fallbacks},
          {"fallback_active_seconds", in_seconds(metrics.fallback.active_for)},
          {"would_refuse", would_refuse(counts)},
          {"attempts", counts.attempts},
          {"retries", counts.retries},
          {"retry_share", counts.retry_share()},
          {"retries_refused", by_name(no_retry_names, counts.retries_refused)},
          {"retry_tokens", or_null(metrics.retry_tokens)},
          {"hedge", metrics.hedge ? describe(*metrics.hedge, counts) : nullptr},
          {"breaker", or_null(metrics.breaker)},
          {"bulkhead", or_null(metrics.bulkhead)},
          {"tenants", or_null(metrics.tenants)},
          {"streams", metrics.streams},
          {"timed_calls", std::accumulate(counts.latency.begin(), counts.latency.end(), std::uint64_t{0})},
          {"timed_seconds", static_cast<double>(counts.latency_sum_ns) / 1e9},
          {"latency_counts", json::array(counts.latency.begin(), counts.latency.end())},
          {"p50_seconds", or_null(typical)},
          {"p99_seconds", or_null(metrics.p99_latency)}};
}

json::value describe_checks(const EndpointView& endpoint) {
  if (!endpoint.is_checked) return nullptr;
  const CheckRecord& checks = endpoint.status.checks;
  const std::string& failure = endpoint.last_failed_check;
  return {{"down", checks.is_down()},
          {"passed", checks.passed()},
          {"failed", checks.failed()},
          {"last_failure", failure.empty() ? nullptr : json::value(failure)}};
}

json::value describe(const EndpointView& endpoint) {
  const EndpointStatus& status = endpoint.status;
  return {{"address", endpoint.address},
          {"state", endpoint.state},
          {"ejected", status.ejected},
          {"ejections", status.ejections},
          {"in_flight", status.in_flight},
          {"attempts", status.attempts},
          {"failures", status.failures},
          {"failure_rate", or_null(endpoint.failure_rate)},
          {"latency_seconds", or_null(endpoint.latency)},
          {"cost_seconds", in_seconds(status.latency)},
          {"checks", describe_checks(endpoint)}};
}

json::value describe(const Override& held) {
  return {{"dependency", held.dependency.config().name},
          {"route", route_name(held.dependency, held.route)},
          {"stage", held.setting.stage_name()},
          {"position", held.setting.position_name()},
          {"source", held.standing ? "file" : "switch"},
          {"seconds_left", held.left == forever ? nullptr : describe(held.left)}};
}

json::value describe(const StoreView& store) {
  const auto& [failure, transactions, failures, owed, unstored_results] = store.status;
  return {{"location", store.name},
          {"up", !failure},
          {"failure", failure ? json::value(failure->message) : nullptr},
          {"transactions", transactions},
          {"failures", failures},
          {"owed_steps", owed},
          {"unknown_keys", store.unknown_keys ? json::value(*store.unknown_keys) : nullptr}};
}

json::value describe(const QueueView& queue) {
  json::object described{{"waiting", nullptr}, {"undeliverable", nullptr}, {"oldest_seconds", nullptr}};
  if (const auto& census = queue.census) {
    described["waiting"] = census->waiting;
    described["undeliverable"] = census->undeliverable;
    if (census->waiting > 0) described["oldest_seconds"] = in_seconds(census->longest_wait);
  }
  json::object& events = described["events"].emplace_object();
  for (std::size_t i = 0; i < queue.events.size(); ++i) events[queue_event_names.at(i)] = queue.events.at(i);
  return described;
}

json::value describe(const ChildView& child) {
  const auto if_any = [](const std::string& text) { return text.empty() ? nullptr : json::value(text); };
  return {{"name", child.name},
          {"supervisor", if_any(child.supervisor)},
          {"state", name_of(child.state)},
          {"ready", child.ready},
          {"pid", child.pid != 0 ? json::value(child.pid) : nullptr},
          {"restarts", child.restarts},
          {"last_end", if_any(child.last_ending)},
          {"last_failed_probe", if_any(child.last_failed_probe)}};
}

template <class Item>
json::array describe_all(const std::vector<Item>& items) {
  json::array all;
  for (const Item& item : items) all.push_back(describe(item));
  return all;
}

json::value describe(Dependency& dependency, const HealthChecks& checks, Instant now) {
  const config::Dependency& config = dependency.config();
  const Snapshot snapshot{dependency, checks, now};
  json::array routes;
  for (const Route& route : dependency.routes()) {
    routes.push_back(describe(dependency, route, snapshot.routes.at(routes.size())));
  }
  return {{"name", config.name},
          {"inbound", dependency.is_inbound()},
          {"listen", to_string(config.listen)},
          {"service", config.service.empty() ? nullptr : json::value(config.service)},
          {"queue", config::has_queue(config) ? describe(dependency.queue().view()) : nullptr},
          {"routes", std::move(routes)},
          {"endpoints", describe_all(snapshot.endpoints)}};
}

json::array describe(const faults::Injector& injector, Instant now) {
  json::array all;
  for (const auto& injected : injector.injected()) {
    all.push_back({{"drill", injector.drill()},
                   {"kind", injected->fault.kind_name()},
                   {"target", injected->fault.target()},
                   {"description", to_string(injected->fault)},
                   {"hits", injected->hits.load()},
                   {"seconds_left", describe(between(now, injected->until))}});
  }
  return all;
}

json::value resident_bytes() {
  long resident = 0;
  const bool is_known = static_cast<bool>(std::ifstream{"/proc/self/statm"} >> resident >> resident);
  return is_known ? json::value(resident * ::sysconf(_SC_PAGESIZE)) : nullptr;
}

}  // namespace

std::string faults_json(const Overview& overview, Instant now) {
  const json::object document{{"service", overview.file().service},
                              {"allowed", overview.file().allow_faults},
                              {"faults", describe(*overview.injector, now)}};
  return json::serialize(document) + '\n';
}

std::string status_json(const Overview& overview, Instant now) {
  json::array dependencies;
  for (Dependency& dependency : overview.generation->each_dependency())
    dependencies.push_back(describe(dependency, overview.health_checks, now));
  const json::value status{
      {"service", overview.file().service},
      {"version", version()},
      {"ready", overview.is_ready()},
      {"stopping", overview.stopping},
      {"uptime_seconds", std::chrono::floor<std::chrono::seconds>(between(overview.started, now)).count()},
      {"threads", overview.threads},
      {"resident_bytes", resident_bytes()},
      {"reloads",
       {{"applied", overview.reloads.applied},
        {"refused", overview.reloads.refused},
        {"problem", overview.reloads.problem.empty() ? nullptr : json::value(overview.reloads.problem)}}},
      {"store", overview.durables != nullptr ? describe(overview.durables->view()) : nullptr},
      {"members", overview.membership != nullptr ? describe_members(overview.membership->view()) : nullptr},
      {"dependencies", std::move(dependencies)},
      {"faults", describe(*overview.injector, now)},
      {"children", describe_all(overview.children())},
      {"switches", describe_all(overview.switchboard.overrides(now))}};
  return json::serialize(status) + '\n';
}

std::string switches_json(const Overview& overview, Instant now, std::optional<std::size_t> changed) {
  json::object document{{"service", overview.file().service},
                        {"switches", describe_all(overview.switchboard.overrides(now))}};
  if (changed) document["changed"] = *changed;
  return json::serialize(document) + '\n';
}

}  // namespace ballast::sidecar::admin
