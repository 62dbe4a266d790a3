#include "ballast/core/pipeline.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "ballast/core/retry/allowance.hpp"

namespace ballast {
namespace {

/// With a budget for each tenant, the policy's own must not be emptied by the first tenant's reserve.
constexpr int reserve_for_many_tenants = 10 * Budget::usual_reserve;

BulkheadSettings for_all_tenants(const BulkheadSettings& each) {
  if (!each.is_per_tenant()) return each;
  return {.limit =
              each.total.value_or(std::max(*BulkheadSettings{}.limit.fixed, each.limit.fixed.value_or(0)))};
}

bool has_same_budgets(const PolicySettings& one, const PolicySettings& other) {
  const auto budget_of = [](const TenantSettings& tenant) { return std::tie(tenant.name, tenant.budget); };
  if (one.retry.budget != other.retry.budget || one.retry.per != other.retry.per) return false;
  return one.retry.per.empty() || (one.max_tenants == other.max_tenants &&
                                   std::ranges::equal(one.tenants, other.tenants, {}, budget_of, budget_of));
}

double percentile_for(const HedgeSettings& hedge) {
  const Percentile* percentile = hedge.after ? std::get_if<Percentile>(&*hedge.after) : nullptr;
  return (percentile != nullptr ? *percentile : p95).share;
}

}  // namespace

Pipeline::Limits::Limits(const PolicySettings& settings)
    : rate_limiter{settings.rate_limit}, bulkhead{for_all_tenants(settings.bulkhead), settings.timeout} {}

Pipeline::Pipeline(PolicySettings settings, Listener listener, Hearing hearing)
    : Pipeline{std::move(settings),
               std::move(listener),
               hearing,
               nullptr,
               {.rate_limit = true, .bulkhead = true}} {}

Pipeline::Pipeline(PolicySettings settings, Pipeline& dependency, Apart apart)
    : Pipeline{std::move(settings), dependency.listener_, dependency.hearing_, &dependency, apart} {}

Pipeline::Pipeline(PolicySettings settings, Listener listener, Hearing hearing, Pipeline* dependency,
                   Apart apart)
    : settings_{checked(std::move(settings))},
      listener_{std::move(listener)},
      hearing_{listener_ ? hearing : Hearing::all_but_endings},
      attempt_timeout_{settings_.retry.enabled ? settings_.retry.attempt_timeout.fixed.value_or(forever)
                                               : forever},
      retries_wanted_{Allowance::wanted_by(settings_.retry)},
      apart_{apart},
      has_own_streams_{dependency == nullptr || dependency->settings_.max_streams != settings_.max_streams},
      own_limits_{std::make_shared<Limits>(settings_)},
      breaker_{settings_.breaker, settings_.timeout,
               [this](BreakerState state) {
                 // Asked about the distant past, the breaker changes nothing.
                 const Results results =
                     state == BreakerState::open ? breaker_.status(Instant::min()).results : Results{};
                 announce({.kind = Event::Kind::breaker_changed, .breaker = state, .results = results});
               },
               settings_.force.breaker},
      fallback_{settings_.force.fallback,
                [this](FallbackForce force) {
                  announce({.kind = Event::Kind::fallback_switched, .fallback = force});
                }},
      latency_{percentile_for(settings_.hedge)},
      rate_limiter_{apart.rate_limit ? own_limits_->rate_limiter : dependency->rate_limiter_},
      bulkhead_{apart.bulkhead ? std::shared_ptr<Bulkhead>{own_limits_, &own_limits_->bulkhead}
                               : dependency->bulkhead_},
      streams_{has_own_streams_ ? std::make_shared<Bulkhead>(BulkheadSettings{.limit = settings_.max_streams})
                                : dependency->streams_},
      tenant_rate_limits_{apart.rate_limit ? tenant_rate_limits(settings_) : dependency->tenant_rate_limits_},
      tenant_bulkheads_{apart.bulkhead ? tenant_bulkheads(settings_) : dependency->tenant_bulkheads_} {
  set_up_retry_budget(dependency);
  if (settings_.hedge.is_on()) hedger_.emplace(settings_.hedge);
  if (dependency != nullptr) {
    balancer_ = dependency->balancer_;
  } else if (!settings_.endpoints.empty()) {
    const auto on_ejection = [this](std::uint32_t endpoint) {
      announce({.kind = Event::Kind::endpoint_ejected, .endpoint = settings_.endpoints[endpoint]});
    };
    balancer_ = &own_balancer_.emplace(settings_.endpoints.size(), on_ejection, settings_.zones);
  }
  has_adaptive_limit_ = apart.bulkhead ? !settings_.bulkhead.limit.fixed : dependency->has_adaptive_limit_;
  is_plain_ = balancer_ == nullptr && !hedger_ && !tenant_budgets_ && !has_adaptive_limit_ &&
              settings_.retry.attempt_timeout.fixed;
}

void Pipeline::set_up_retry_budget(Pipeline* dependency) {
  const RetrySettings& retry = settings_.retry;
  if (!retry.enabled || !retry.budget) return;
  if (dependency != nullptr && dependency->retry_budget_ != nullptr &&
      has_same_budgets(settings_, dependency->settings_)) {
    retry_budget_ = dependency->retry_budget_;
    tenant_budgets_ = dependency->tenant_budgets_;
    return;
  }
  tenant_budgets_ = tenant_budgets(settings_);
  retry_budget_ =
      &own_retry_budget_.emplace(*retry.budget, Budget::Traffic::heavy,
                                 tenant_budgets_ ? reserve_for_many_tenants : Budget::usual_reserve);
}

[[gnu::noinline]] bool Pipeline::observes(Reason refusal) {
  std::optional<Mode> mode = settings_.bulkhead.mode;
  if (refusal == Reason::rate_limited) mode = settings_.rate_limit.mode;
  if (refusal == Reason::breaker_open) mode = settings_.breaker.mode;
  if (mode.value_or(settings_.mode) != Mode::observe) return false;
  return refusal != Reason::breaker_open || !breaker_.is_forced_open();  // an operator means it
}

Metrics Pipeline::metrics(Instant now) {
  Metrics metrics{.counts = meter_.read(),
                  .streams = streams_->status().in_use,
                  .fallback = fallback_.status(now),
                  .typical_latency = latency_.typical(),
                  .p99_latency = latency_.p99()};
  const BreakerStatus breaker = breaker_.status(now);
  if (settings_.breaker.enabled || breaker.state != BreakerState::closed) metrics.breaker = breaker;
  if (settings_.bulkhead.enabled) metrics.bulkhead = bulkhead_->status();
  if (retry_budget_ != nullptr) metrics.retry_tokens = retry_budget_->balance(now);
  if (hedger_) metrics.hedge = hedger_->status(latency_, now);
  if (own_balancer_) metrics.endpoints = own_balancer_->status(now);

  const auto include = [&metrics](const auto& table) {
    if (!table) return;
    const TenantTableStatus one = table->status();
    const TenantTableStatus others = metrics.tenants.value_or(TenantTableStatus{});
    metrics.tenants = {.tracked = std::max(one.tracked, others.tracked),
                       .overflowed = one.overflowed + others.overflowed};
  };
  include(tenant_rate_limits_);
  include(tenant_bulkheads_);
  include(tenant_budgets_);
  return metrics;
}

bool Pipeline::note_check(std::uint32_t endpoint, bool passed, CheckRule rule, Instant now) {
  const std::string& name = settings_.endpoints.at(endpoint);
  if (!balancer_->note_check(endpoint, passed, rule, now)) return false;
  announce({.kind = passed ? Event::Kind::endpoint_up : Event::Kind::endpoint_down, .endpoint = name});
  return true;
}

void Pipeline::forget_checks() {
  if (balancer_ != nullptr) balancer_->forget_checks();
}

void Pipeline::note_readiness(std::uint32_t endpoint, bool ready, Instant now) {
  if (balancer_ != nullptr) balancer_->note_readiness(endpoint, ready, now);
}

void Pipeline::fell_back(Reason reason, Instant now) {
  meter_.count(&Meter::Tallies::fallbacks);
  fallback_.note_fallback(now);
  announce({.kind = Event::Kind::fell_back, .reason = reason});
}

[[gnu::noinline]] void Pipeline::announce(Event event) const {
  if (!listener_) return;
  event.policy = settings_.name;
  listener_(event);
}

}  // namespace ballast
