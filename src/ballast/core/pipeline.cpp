#include "ballast/core/pipeline.hpp"

#include <utility>

namespace ballast {

Pipeline::Pipeline(PolicySettings settings, Listener listener)
    : Pipeline{std::move(settings), std::move(listener), nullptr, {.rate_limit = true, .bulkhead = true}} {}

Pipeline::Pipeline(PolicySettings settings, Pipeline& dependency, Apart apart)
    : Pipeline{std::move(settings), dependency.listener_, &dependency, apart} {}

Pipeline::Pipeline(PolicySettings settings, Listener listener, Pipeline* dependency, Apart apart)
    : settings_{checked(std::move(settings))},
      listener_{std::move(listener)},
      own_limits_{.bulkhead = Bulkhead{settings_.bulkhead},
                  .rate_limiter = RateLimiter{settings_.rate_limit}},
      own_streams_{{.limit = settings_.max_streams}},
      breaker_{
          settings_.breaker, settings_.timeout,
          [this](BreakerState state) { announce({.kind = Event::Kind::breaker_changed, .breaker = state}); }},
      rate_limiter_{apart.rate_limit ? own_limits_.rate_limiter : dependency->rate_limiter_},
      bulkhead_{apart.bulkhead ? own_limits_.bulkhead : dependency->bulkhead_},
      streams_{dependency != nullptr && dependency->settings_.max_streams == settings_.max_streams
                   ? dependency->streams_
                   : own_streams_} {
  if (const std::optional<double> share = settings_.retry.budget; share && settings_.retry.enabled) {
    if (dependency != nullptr && dependency->settings_.retry.budget == share) {
      retry_budget_ = dependency->retry_budget_;
    }
    if (retry_budget_ == nullptr) retry_budget_ = &own_retry_budget_.emplace(*share);
  }

  if (dependency != nullptr) {
    balancer_ = dependency->balancer_;
  } else if (!settings_.endpoints.empty()) {
    balancer_ = &own_balancer_.emplace(settings_.endpoints.size(), [this](std::uint32_t endpoint) {
      announce({.kind = Event::Kind::endpoint_ejected, .endpoint = settings_.endpoints[endpoint]});
    });
  }
}

Metrics Pipeline::metrics(Instant now) {
  Metrics metrics{.counts = meter_.read(),
                  .streams = streams_.status().in_use,
                  .typical_latency = latency_.typical(),
                  .p99_latency = latency_.p99()};
  const BreakerStatus breaker = breaker_.status(now);
  if (settings_.breaker.enabled || breaker.state != BreakerState::closed) metrics.breaker = breaker;
  if (settings_.bulkhead.enabled) metrics.bulkhead = bulkhead_.status();
  if (retry_budget_ != nullptr) metrics.retry_tokens = retry_budget_->balance(now);
  if (own_balancer_) metrics.endpoints = own_balancer_->status(now);
  return metrics;
}

void Pipeline::fell_back(Reason reason) {
  meter_.count(&Meter::Tallies::fallbacks);
  announce({.kind = Event::Kind::fell_back, .reason = reason});
}

[[gnu::noinline]] void Pipeline::announce(Event event) const {
  if (!listener_) return;
  event.policy = settings_.name;
  listener_(event);
}

}  // namespace ballast
