#include "ballast/config/options.hpp"

#include <optional>

#include "ballast/config/address.hpp"
#include "ballast/config/guards.hpp"
#include "ballast/config/http.hpp"
#include "ballast/config/kinds.hpp"
#include "ballast/config/locations.hpp"
#include "ballast/config/members.hpp"
#include "ballast/config/quantities.hpp"
#include "ballast/config/supervision.hpp"
#include "ballast/config/values.hpp"

// Each key is declared once: here, in guards.cpp or connection_options.cpp, or in policy_options.cpp if the
// core has it. Its default is its member's.

namespace ballast::config {
namespace {

auto address() { return scalar("address", parse_address); }
auto name() { return scalar("name", parse_name); }
auto status() { return scalar("status", parse_status); }

/// `access_log: on` is not meant as a file called "on".
Parsed<std::string> parse_log(std::string_view text) {
  if (text.empty() || parse_switch(text)) return std::unexpected{"write stdout, stderr, a path or off"};
  return parse_file_path(text);
}

Parsed<std::string> parse_synced_log(std::string_view text) {
  if (text.empty() || parse_switch(text) || text == "stdout" || text == "stderr")
    return std::unexpected{"write the path of a file, which must outlast a crash"};
  return parse_file_path(text);
}

Table<Rules> rules_keys() {
  using S = Rules;
  const auto idempotent = one_of<Idempotent>({{"methods", Idempotent::methods},
                                              {"keyed", Idempotent::keyed},
                                              {"always", Idempotent::always},
                                              {"never", Idempotent::never}});
  const auto fallbacks =
      or_off(list_of("fallbacks", compound("fallback", read_fallback)), std::vector<Fallback>{});
  const auto failure = scalar("status", parse_failure_status);
  const auto ignored = list_of("header names", scalar("header name", parse_ignored_header));
  const auto byte_rate = scalar("byte rate", parse_byte_rate);
  return Table<S>{
      Place::policy,
      {
          {"idempotent", idempotent, &S::idempotent, "Which requests may be executed twice."},
          {"retry.statuses", list_of("statuses", failure), &S::retry_statuses, "The statuses to retry."},
          {"replay_limit", scalar("size", parse_size), &S::replay_limit, "The largest body kept to resend."},
          {"idle_timeout", positive_duration(), &S::idle_timeout, "The longest silence inside a body."},
          {"min_body_rate", byte_rate, &S::min_body_rate, "The slowest that a caller may send a body."},
          {"fallback", fallbacks, &S::fallback, "What answers after a failure or a refusal."},
          {"stale_ignores", ignored, &S::stale_ignores, "Request headers left out of a stale copy's key."},
          {"streaming", on_or_off(), &S::streaming, "Whether calls are streams, which only silence ends."},
          {"propagate", on_or_off(), &S::propagate, "Passes on the deadline, retries left and priority."},
          {"waive", compound("waivers", read_waivers), "The findings of `ballast check` that are accepted."},
      }}
      .with(&S::policy, policy_keys())
      .with(&S::idempotency, idempotency_keys())
      .with(&S::fence, fence_keys())
      .with(&S::one_time_token, one_time_token_keys());
}

Table<Fallback> fallback_keys() {
  return {Place::fallback,
          {
              {"static", compound("static reply", read_static_reply), "A fixed reply."},
              {"stale", compound("duration", read_stale_copy), "The last good reply, up to this age."},
              {"dependency", compound("name", read_other_dependency), "Another dependency's reply."},
              {"queue", compound("queue", read_queue), "Stores a write, and delivers it later."},
          }};
}

Table<Endpoint> endpoint_keys() {
  return {
      Place::endpoint,
      {
          {"address", scalar("address", parse_endpoint), &Endpoint::address, "Where the endpoint listens."},
          {"zone", name(), &Endpoint::zone, "Where it runs. A hedge prefers another zone."},
      }};
}

Table<StaticReply> static_reply_keys() {
  using S = StaticReply;

  return {Place::static_reply,
          {
              {"status", status(), &S::status, "The reply's status."},
              {"headers", compound("headers", read_headers), &S::headers, "The reply's headers."},
              {"body", compound("text", read_body), &S::body, "The reply's body."},
          }};
}

Table<QueuedDelivery> queue_keys() {
  using S = QueuedDelivery;
  const auto length = only_if(
      count(), [](unsigned some) { return some >= 1 && some <= 100'000; }, "must be from 1 to 100000");
  return {Place::queue,
          {
              {"max", length, &S::max, "The most requests that are held undelivered."},
              {"max_age", positive_duration(), &S::max_age, "When a request becomes undeliverable."},
              {"ttl", positive_duration(), &S::ttl, "How long a delivered request's reply is kept."},
          }};
}

Table<Route> route_keys() {
  return Table<Route>{Place::route,
                      {
                          {"match", compound("match", read_match), "The requests that take this route."},
                          {"read_only", on_or_off(), &Route::read_only, "Whether they are reads."},
                      }}
      .with(&Route::rules, rules_keys());
}

Table<Dependency> dependency_keys() {
  using S = Dependency;
  const auto criticality =
      one_of<Criticality>({{"strong", Criticality::strong}, {"weak", Criticality::weak}});
  return Table<S>{
      Place::dependency,
      {
          {"endpoints", compound("endpoints", read_endpoints), "The replicas that serve the calls."},
          {"service", name(), &S::service, "In place of endpoints, the service whose members they are."},
          {"criticality", criticality, &S::criticality, "Records whether the service can do without it."},
          {"stale_limit", scalar("size", parse_size), &S::stale_limit, "The memory for stale copies."},
          {"peers", compound("addresses", read_peers), &S::peers, "The other replicas' inbound sidecars."},
          {"routes", inheriting<S>("routes"), "Other policy keys for some requests."},
      }}
      .plus(connection_keys())
      .with(&S::rules, rules_keys());
}

Table<File> file_keys() {
  const auto listener = or_off(address(), std::optional<Address>{});
  const auto threads =
      only_if(count(), [](unsigned some) { return some >= 1 && some <= 1024; }, "must be from 1 to 1024");
  const auto log = or_off(scalar("log", parse_log), std::optional<std::string>{});
  const auto path = scalar("path", parse_synced_log);
  return Table<File>{
      Place::file,
      {
          {"service", name(), &File::service, "The name of this service."},
          {"admin", listener, &File::admin, "Where readiness, metrics and status are served."},
          {"probe", listener, &File::probe, "Where only readiness and metrics are served."},
          {"allow_faults", on_or_off(), &File::allow_faults, "Lets a drill inject faults."},
          {"threads", threads, &File::threads, "The number of worker threads."},
          {"access_log", log, &File::access_log, "Where a line of JSON is written for each request."},
          {"head_timeout", positive_duration(), &File::head_timeout, "Bounds the head of a request."},
          {"keep_alive", positive_duration(), &File::keep_alive, "How long a client may stay idle."},
          {"store", inheriting<File>("store"), "Where keys, fences, tokens and queued requests are kept."},
          {"reconciliation_log", path, &File::reconciliation_log, "Where unguarded writes are noted."},
          {"defaults", inheriting<File>("policy"), "Policy keys that every dependency inherits."},
          {"inbound", inheriting<File>("dependency"), "Protects this service from its callers."},
          {"dependencies", inheriting<File>("dependencies"), "What this service calls, by name."},
          {"gateway", inheriting<File>("gateway"), "One listener for several dependencies."},
          {"supervise", inheriting<File>("supervisor"), "Runs a tree of processes, and restarts them."},
      }}
      .with(&File::members, members_keys())
      .with(&File::drain, drain_keys());
}

}  // namespace

const Options& options() {
  static const Options all{.file = file_keys(),
                           .rules = rules_keys(),
                           .dependency = dependency_keys(),
                           .gateway = gateway_keys(),
                           .gateway_route = gateway_route_keys(),
                           .supervisor = supervisor_keys(),
                           .child = child_keys(),
                           .child_probe = child_probe_keys(),
                           .route = route_keys(),
                           .fallback = fallback_keys(),
                           .static_reply = static_reply_keys(),
                           .queue = queue_keys(),
                           .endpoint = endpoint_keys(),
                           .health_check = health_check_keys(),
                           .tenant = tenant_keys()};
  return all;
}

const std::vector<Key>& declared_keys() {
  static const std::vector<Key> all = [] {
    const auto& [file, rules, dependency, gateway, gateway_route, supervisor, child, child_probe, route,
                 fallback, static_reply, queue, endpoint, health_check, tenant] = options();
    std::vector<Key> keys = rules.keys();
    for (const auto* more :
         {&file.keys(), &dependency.keys(), &gateway.keys(), &gateway_route.keys(), &supervisor.keys(),
          &child.keys(), &child_probe.keys(), &route.keys(), &fallback.keys(), &static_reply.keys(),
          &queue.keys(), &endpoint.keys(), &health_check.keys(), &tenant.keys()}) {
      for (const Key& key : *more) {
        if (key.place != Place::policy) keys.push_back(key);
      }
    }
    return keys;
  }();
  return all;
}

}  // namespace ballast::config
