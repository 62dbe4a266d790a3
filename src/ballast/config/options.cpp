#include "ballast/config/options.hpp"

#include <optional>

#include "ballast/config/http.hpp"
#include "ballast/config/kinds.hpp"
#include "ballast/config/quantities.hpp"
#include "ballast/config/values.hpp"

// Each key is declared here and nowhere else. Its default is its member's, and the range of a policy's
// setting is in `flaws_in`.

namespace ballast::config {
namespace {

auto address() { return scalar("address", parse_address); }
auto count() { return scalar("count", parse_count); }
auto duration() { return scalar("duration", parse_duration); }
auto name() { return scalar("name", parse_name); }
auto percentage() { return scalar("percentage", parse_percentage); }
auto status() { return scalar("status", parse_status); }
Kind<bool> stage() { return {.shape = {.name = "stage", .words = {"on", "off"}}, .read = read_stage}; }

auto positive_duration() {
  return only_if(
      duration(), [](Duration span) { return span > Duration::zero(); }, "must be longer than zero");
}

/// `access_log: on` is not meant as a file called "on".
Parsed<std::string> parse_log(std::string_view text) {
  if (text.empty() || parse_switch(text)) return std::unexpected{"write stdout, stderr, a path or off"};
  return parse_line(text);
}

Table<RateLimitSettings> rate_limit_keys() {
  using S = RateLimitSettings;
  using enum RateAlgorithm;
  const auto algorithm = one_of<RateAlgorithm>(
      {{"token_bucket", token_bucket}, {"leaky_bucket", leaky_bucket}, {"sliding_window", sliding_window}});
  return {
      Place::policy,
      {
          {"rate_limit", stage(), &S::enabled, "Refuses calls beyond a rate."},
          {"rate_limit.rate", scalar("rate", parse_rate), &S::rate, "The calls allowed in a period."},
          {"rate_limit.algorithm", algorithm, &S::algorithm, "How calls are counted."},
          {"rate_limit.burst", count(), &S::burst, "The calls that a token bucket allows at once."},
          {"rate_limit.max_wait", duration(), &S::max_wait, "The longest wait for a turn in a leaky bucket."},
      }};
}

Table<BreakerSettings> breaker_keys() {
  using S = BreakerSettings;
  return {
      Place::policy,
      {
          {"breaker", stage(), &S::enabled, "Stops calling a dependency that fails or is slow."},
          {"breaker.failure_rate", percentage(), &S::failure_rate, "The share of failures that opens it."},
          {"breaker.slow_call", duration(), &S::slow_call, "How long a call takes to count as slow."},
          {"breaker.slow_rate", percentage(), &S::slow_rate, "The share of slow calls that opens it."},
          {"breaker.min_calls", count(), &S::min_calls, "The calls that it sees before it may open."},
          {"breaker.window", scalar("window", parse_window), &S::window, "The time or calls it judges by."},
          {"breaker.open_for", duration(), &S::open_for, "How long it stays open before probing."},
          {"breaker.probes", count(), &S::probes, "The trial calls that must succeed to close it."},
      }};
}

Table<BulkheadSettings> bulkhead_keys() {
  using S = BulkheadSettings;
  return {Place::policy,
          {
              {"bulkhead", stage(), &S::enabled, "Bounds the calls in flight."},
              {"bulkhead.limit", count(), &S::limit, "The most calls in flight."},
              {"bulkhead.max_wait", duration(), &S::max_wait, "How long a call may queue for a permit."},
              {"bulkhead.max_queue", count(), &S::max_queue, "The most calls in the queue."},
          }};
}

Table<RetrySettings> retry_keys() {
  using S = RetrySettings;
  using enum Jitter;
  const auto jitter =
      one_of<Jitter>({{"full", full}, {"equal", equal}, {"decorrelated", decorrelated}, {"none", none}});
  const auto budget = or_off(percentage(), std::optional<double>{});
  return {
      Place::policy,
      {
          {"retry", stage(), &S::enabled, "Sends a failed call again, where that is safe."},
          {"retry.attempts", count(), &S::attempts, "The most attempts, the first included."},
          {"retry.attempt_timeout", or_off(duration(), forever), &S::attempt_timeout, "Bounds one attempt."},
          {"retry.backoff", duration(), &S::backoff, "The pause before the first retry."},
          {"retry.multiplier", scalar("number", parse_number), &S::multiplier, "How the pause grows."},
          {"retry.max_backoff", duration(), &S::max_backoff, "The longest pause."},
          {"retry.jitter", jitter, &S::jitter, "How pauses are randomised."},
          {"retry.budget", budget, &S::budget, "The retries that each call earns."},
      }};
}

Table<PolicySettings> policy_keys() {
  using S = PolicySettings;
  return Table<S>{
      Place::policy,
      {
          {"timeout", or_off(duration(), forever), &S::timeout, "Bounds the whole call."},
          {"connect_timeout", duration(), &S::connect_timeout, "Bounds connecting to an endpoint."},
          {"max_streams", count(), &S::max_streams, "The most long-lived streams."},
      }}
      .with(&S::rate_limit, rate_limit_keys())
      .with(&S::breaker, breaker_keys())
      .with(&S::bulkhead, bulkhead_keys())
      .with(&S::retry, retry_keys());
}

Table<Rules> rules_keys() {
  using S = Rules;
  const auto idempotent = one_of<Idempotent>({{"methods", Idempotent::methods},
                                              {"keyed", Idempotent::keyed},
                                              {"always", Idempotent::always},
                                              {"never", Idempotent::never}});
  const auto fallbacks =
      or_off(list_of("fallbacks", compound("fallback", read_fallback)), std::vector<Fallback>{});
  const auto byte_rate = scalar("byte rate", parse_byte_rate);
  return Table<S>{
      Place::policy,
      {
          {"idempotent", idempotent, &S::idempotent, "Which requests may be executed twice."},
          {"retry.statuses", list_of("statuses", status()), &S::retry_statuses, "The statuses to retry."},
          {"replay_limit", scalar("size", parse_size), &S::replay_limit, "The largest body kept to resend."},
          {"idle_timeout", positive_duration(), &S::idle_timeout, "The longest silence inside a body."},
          {"min_body_rate", byte_rate, &S::min_body_rate, "The slowest that a caller may send a body."},
          {"fallback", fallbacks, &S::fallback, "What answers after a failure or a refusal."},
      }}
      .with(&S::policy, policy_keys());
}

Table<Fallback> fallback_keys() {
  return {Place::fallback, {{"static", compound("static reply", read_static_reply), "A fixed reply."}}};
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

Table<Route> route_keys() {
  return Table<Route>{
      Place::route,
      {
          {"match", compound("match", read_match), "The requests that take this route."},
          {"read_only", scalar("switch", parse_switch), &Route::read_only, "Whether they are reads."},
      }}
      .with(&Route::rules, rules_keys());
}

Table<Dependency> dependency_keys() {
  using S = Dependency;
  const auto endpoints = compound("addresses", read_endpoints);
  const auto protocol = one_of<Protocol>({{"http1", Protocol::http1}});
  const auto criticality =
      one_of<Criticality>({{"strong", Criticality::strong}, {"weak", Criticality::weak}});
  return Table<S>{
      Place::dependency,
      {
          {"listen", address(), &S::listen, "Where callers connect."},
          {"endpoints", endpoints, &S::endpoints, "The replicas that serve the calls."},
          {"protocol", protocol, &S::protocol, "What is spoken to the endpoints."},
          {"criticality", criticality, &S::criticality, "Whether the service can do without it."},
          {"max_connection_age", positive_duration(), &S::max_connection_age, "When connections retire."},
          {"routes", inheriting<S>("routes"), "Other policy keys for some requests."},
      }}
      .with(&S::rules, rules_keys());
}

Table<File> file_keys() {
  const auto listener = or_off(address(), std::optional<Address>{});
  const auto threads =
      only_if(count(), [](unsigned some) { return some >= 1 && some <= 1024; }, "must be from 1 to 1024");
  const auto log = or_off(scalar("log", parse_log), std::optional<std::string>{});
  return {Place::file,
          {
              {"service", name(), &File::service, "The name of this service."},
              {"admin", listener, &File::admin, "Where readiness, metrics and status are served."},
              {"probe", listener, &File::probe, "Where only readiness and metrics are served."},
              {"threads", threads, &File::threads, "The number of worker threads."},
              {"access_log", log, &File::access_log, "Where a line of JSON is written for each request."},
              {"head_timeout", positive_duration(), &File::head_timeout, "Bounds the head of a request."},
              {"keep_alive", positive_duration(), &File::keep_alive, "How long a client may stay idle."},
              {"defaults", inheriting<File>("policy"), "Policy keys that every dependency inherits."},
              {"inbound", inheriting<File>("dependency"), "Protects this service from its callers."},
              {"dependencies", inheriting<File>("dependencies"), "What this service calls, by name."},
          }};
}

}  // namespace

const Options& options() {
  static const Options all{.file = file_keys(),
                           .rules = rules_keys(),
                           .dependency = dependency_keys(),
                           .route = route_keys(),
                           .fallback = fallback_keys(),
                           .static_reply = static_reply_keys()};
  return all;
}

const std::vector<Key>& declared_keys() {
  static const std::vector<Key> all = [] {
    const auto& [file, rules, dependency, route, fallback, static_reply] = options();
    std::vector<Key> keys = rules.keys();
    for (const auto* more :
         {&file.keys(), &dependency.keys(), &route.keys(), &fallback.keys(), &static_reply.keys()}) {
      for (const Key& key : *more) {
        if (key.place != Place::policy) keys.push_back(key);
      }
    }
    return keys;
  }();
  return all;
}

}  // namespace ballast::config
