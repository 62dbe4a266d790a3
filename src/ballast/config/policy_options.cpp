#include <optional>

#include "ballast/config/kinds.hpp"
#include "ballast/config/options.hpp"
#include "ballast/config/stages.hpp"
#include "ballast/config/values.hpp"

// The keys of the core's policy. A key's default is its member's, and its range is in `flaws_in`.

namespace ballast::config {
namespace {

auto percentage() { return scalar("percentage", parse_percentage); }
auto rate() { return scalar("rate", parse_rate); }
auto per() { return or_off(compound("tenant", read_per), std::string{}); }
auto mode() { return one_of<Mode>({{"enforce", Mode::enforce}, {"observe", Mode::observe}}); }

/// To some a breaker that is "on" is open, and to others it lets calls through, so neither word is taken.
Parsed<Force> parse_breaker_force(std::string_view text) {
  if (text == "open") return Force::open;
  if (text == "closed") return Force::closed;
  if (text == "none") return Force::none;
  return std::unexpected{"write `open` to refuse every call, `closed` to refuse none, or `none`"};
}

Parsed<FallbackForce> parse_fallback_force(std::string_view text) {
  if (const auto on = parse_switch(text)) return *on ? FallbackForce::active : FallbackForce::disabled;
  if (text == "none") return FallbackForce::none;
  return std::unexpected{"write `on` to fall back at once, `off` never to fall back, or `none`"};
}

Table<RateLimitSettings> rate_limit_keys() {
  using S = RateLimitSettings;
  using enum RateAlgorithm;
  const auto algorithm = one_of<RateAlgorithm>(
      {{"token_bucket", token_bucket}, {"leaky_bucket", leaky_bucket}, {"sliding_window", sliding_window}});
  return {
      Place::policy,
      {
          {"rate_limit", stage(read_rate_limit), "Refuses calls beyond a rate."},
          {"rate_limit.rate", rate(), &S::rate, "The calls allowed in a period."},
          {"rate_limit.algorithm", algorithm, &S::algorithm, "How calls are counted."},
          {"rate_limit.burst", count(), &S::burst, "The calls that a token bucket allows at once."},
          {"rate_limit.max_wait", duration(), &S::max_wait, "The longest wait for a turn in a leaky bucket."},
          {"rate_limit.per", per(), &S::per, "Gives each tenant its own limit."},
          {"rate_limit.mode", mode(), &S::mode, "Whether it refuses calls, or only counts them."},
      }};
}

Table<BreakerSettings> breaker_keys() {
  using S = BreakerSettings;
  return {
      Place::policy,
      {
          {"breaker", stage(read_stage), &S::enabled, "Stops calling a dependency that fails or is slow."},
          {"breaker.failure_rate", percentage(), &S::failure_rate, "The share of failures that opens it."},
          {"breaker.slow_call", duration(), &S::slow_call, "How long a call takes to count as slow."},
          {"breaker.slow_rate", percentage(), &S::slow_rate, "The share of slow calls that opens it."},
          {"breaker.min_calls", count(), &S::min_calls, "The calls that it sees before it may open."},
          {"breaker.window", scalar("window", parse_window), &S::window, "The time or calls it judges by."},
          {"breaker.open_for", duration(), &S::open_for, "How long it stays open before probing."},
          {"breaker.probes", count(), &S::probes, "The trial calls that must succeed to close it."},
          {"breaker.mode", mode(), &S::mode, "Whether it refuses calls, or only counts them."},
      }};
}

Table<BulkheadSettings> bulkhead_keys() {
  using S = BulkheadSettings;
  return {Place::policy,
          {
              {"bulkhead", stage(read_bulkhead), "Bounds the calls in flight."},
              {"bulkhead.limit", or_adaptive(count(), &S::limit), "The most calls in flight."},
              {"bulkhead.max_wait", duration(), &S::max_wait, "How long a call may queue for a permit."},
              {"bulkhead.max_queue", count(), &S::max_queue, "The most calls in the queue."},
              {"bulkhead.per", per(), &S::per, "Gives each tenant its own limit."},
              {"bulkhead.total", count(), &S::total, "The most calls in flight for all tenants together."},
              {"bulkhead.mode", mode(), &S::mode, "Whether it refuses calls, or only counts them."},
          }};
}

Table<RetrySettings> retry_keys() {
  using S = RetrySettings;
  using enum Jitter;
  const auto jitter =
      one_of<Jitter>({{"full", full}, {"equal", equal}, {"decorrelated", decorrelated}, {"none", none}});
  const auto attempt_timeout = or_adaptive(or_off(duration(), forever), &S::attempt_timeout);
  const auto budget = or_off(percentage(), std::optional<double>{});
  return {Place::policy,
          {
              {"retry", stage(read_stage), &S::enabled, "Sends a failed call again, where that is safe."},
              {"retry.attempts", count(), &S::attempts, "The most attempts, the first included."},
              {"retry.attempt_timeout", attempt_timeout, "Bounds one attempt."},
              {"retry.backoff", duration(), &S::backoff, "The pause before the first retry."},
              {"retry.multiplier", scalar("number", parse_number), &S::multiplier, "How the pause grows."},
              {"retry.max_backoff", duration(), &S::max_backoff, "The longest pause."},
              {"retry.jitter", jitter, &S::jitter, "How pauses are randomised."},
              {"retry.budget", budget, &S::budget, "The retries that each call earns."},
              {"retry.per", per(), &S::per, "Gives each tenant its own budget as well."},
          }};
}

Table<HedgeSettings> hedge_keys() {
  using S = HedgeSettings;
  return {Place::policy,
          {
              {"hedge", stage(read_hedge), "Sends a second copy of a slow read."},
              {"hedge.after", scalar("delay", parse_delay), &S::after, "When the second copy is sent."},
              {"hedge.budget", percentage(), &S::budget, "The hedges that each read earns."},
              {"hedge.tied", on_or_off(), &S::tied, "Sends both at once, for the endpoints to cancel one."},
          }};
}

Table<ForceSettings> force_keys() {
  using S = ForceSettings;
  auto breaker = scalar("word", parse_breaker_force);
  breaker.shape.words = {"open", "closed", "none"};
  auto fallback = scalar("word", parse_fallback_force);
  fallback.shape.words = {"on", "off", "none"};
  return {Place::policy,
          {
              {"force", compound("group", read_force), "Overrides what Ballast would decide."},
              {"force.breaker", breaker, &S::breaker, "Holds the breaker open or closed."},
              {"force.fallback", fallback, &S::fallback, "Sends calls straight to the fallback, or never."},
          }};
}

}  // namespace

Table<PolicySettings> policy_keys() {
  using S = PolicySettings;
  return Table<S>{
      Place::policy,
      {
          {"timeout", or_off(duration(), forever), &S::timeout, "Bounds the whole call."},
          {"connect_timeout", duration(), &S::connect_timeout, "Bounds connecting to an endpoint."},
          {"max_streams", count(), &S::max_streams, "The most long-lived streams."},
          {"reserve", duration(), &S::reserve, "Kept back from a caller's deadline for its own work."},
          {"tenants", compound("tenants", read_tenants), &S::tenants, "Tenants with their own limits."},
          {"max_tenants", count(), &S::max_tenants, "The most other tenants that a stage keeps apart."},
          {"mode", mode(), &S::mode, "Whether stages refuse calls, or only count them."},
      }}
      .with(&S::rate_limit, rate_limit_keys())
      .with(&S::breaker, breaker_keys())
      .with(&S::bulkhead, bulkhead_keys())
      .with(&S::retry, retry_keys())
      .with(&S::hedge, hedge_keys())
      .with(&S::force, force_keys());
}

Table<TenantSettings> tenant_keys() {
  using S = TenantSettings;
  return {Place::tenant,
          {
              {"rate", rate(), &S::rate, "The tenant's own rate limit."},
              {"burst", count(), &S::burst, "The tenant's own burst."},
              {"limit", count(), &S::limit, "The tenant's own limit on calls in flight."},
              {"budget", percentage(), &S::budget, "The tenant's own retry budget."},
          }};
}

}  // namespace ballast::config
