#include "ballast/library/policy.hpp"

#include <algorithm>
#include <stdexcept>

namespace ballast {

Policy::Policy(PolicySettings settings, PolicyOptions options)
    : state_{std::make_shared<detail::PolicyState>(std::move(settings), std::move(options))} {}

Policy Policy::route(PolicySettings settings, Pipeline::Apart apart) const {
  settings.endpoints = this->settings().endpoints;
  settings.zones = this->settings().zones;
  Policy route = *this;
  route.state_ = std::make_shared<detail::PolicyState>(std::move(settings), state_, apart);
  return route;
}

Metrics Policy::metrics() const { return state_->pipeline.metrics(state_->options.clock.now()); }

void Policy::force_breaker(Force force, Duration span) const {
  const Instant now = state_->options.clock.now();
  state_->pipeline.breaker().force(force, now, after(now, span));
}

void Policy::force_fallback(FallbackForce force, Duration span) const {
  state_->pipeline.fallback().force(force, after(state_->options.clock.now(), span));
}

void Policy::report_check(std::string_view endpoint, bool passed, CheckRule rule) const {
  const std::vector<std::string>& endpoints = settings().endpoints;
  const auto found = std::ranges::find(endpoints, endpoint);
  if (found == endpoints.end())
    throw std::invalid_argument{settings().name + " has no endpoint " + std::string{endpoint}};
  state_->pipeline.note_check(static_cast<std::uint32_t>(found - endpoints.begin()), passed, rule,
                              state_->options.clock.now());
}

}  // namespace ballast
