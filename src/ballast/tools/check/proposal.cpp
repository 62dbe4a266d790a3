#include "ballast/tools/check/proposal.hpp"

#include <algorithm>

#include "ballast/config/quantities.hpp"
#include "ballast/tools/check/budget.hpp"

namespace ballast::tools::check {
namespace {

/// The rest is for the network, and for the work of the hop above.
constexpr double share_passed_down = 0.9;
constexpr Duration finest_step = std::chrono::milliseconds{1};

/// Down to two digits of milliseconds.
Duration rounded(Duration span) {
  Duration step = finest_step;
  while (span / step >= 100) step *= 10;
  return span - (span % step);
}

/// The present timeouts are all that is known of how long calls take.
double weight_of(const Level& level) {
  return in_seconds(level.timeout() == forever ? PolicySettings{}.timeout : level.timeout());
}

double weight_of(const Hop& hop) {
  double most = 0;
  for (const Level& level : hop.levels) most = std::max(most, weight_of(level));
  return most;
}

/// A program may make its calls one after another, so they divide its time. A request takes only one front.
std::vector<double> weights_of_calls(const System& system) {
  std::vector<double> weights(system.junctions.size());
  for (const Hop& hop : system.hops) weights[hop.from] += hop.is_front ? 0 : weight_of(hop);
  return weights;
}

/// `level`, with its other times made to fit `timeout`.
Level fitted(Level level, Duration timeout) {
  PolicySettings& policy = level.rules.policy;
  policy.timeout = timeout;
  if (level.backoff_time() > timeout / 2) {
    policy.retry.max_backoff = rounded(timeout / 4 / (level.attempts() - 1));
    policy.retry.backoff = std::min(policy.retry.backoff, policy.retry.max_backoff);
  }
  if (level.attempt_timeout() != forever)
    policy.retry.attempt_timeout = rounded((timeout - level.backoff_time()) / level.attempts());
  const Duration longest = std::min(timeout, level.busy_time());
  if (auto& slow_call = policy.breaker.slow_call; slow_call && longest > Duration::zero())
    slow_call = std::min(*slow_call, usual_slow_call(longest));
  return level;
}

/// A key that the level above is given is repeated, since it would otherwise be inherited.
Proposal proposal_for(const Hop& hop, const Level& level, const Level& wanted, const Proposal& inherited) {
  Proposal proposal{.hop = &hop, .level = &level, .keys = {{"timeout", wanted.policy().timeout}}};
  const auto add = [&](std::string_view key, Duration present, Duration proposed) {
    const auto is_key = [&](const auto& entry) { return entry.first == key; };
    if (proposed != present || std::ranges::any_of(inherited.keys, is_key))
      proposal.keys.emplace_back(key, proposed);
  };
  const PolicySettings& before = level.policy();
  const PolicySettings& next = wanted.policy();
  if (level.attempt_timeout() != forever)
    add("retry.attempt_timeout", level.attempt_timeout(), wanted.attempt_timeout());
  if (before.retry.enabled) {
    add("retry.backoff", before.retry.backoff, next.retry.backoff);
    add("retry.max_backoff", before.retry.max_backoff, next.retry.max_backoff);
  }
  if (before.breaker.enabled && before.breaker.slow_call)
    add("breaker.slow_call", *before.breaker.slow_call, *next.breaker.slow_call);
  return proposal;
}

/// Whether a route would get the same by inheritance.
bool follows_from(const Proposal& inherited, const Proposal& proposal) {
  return proposal.keys == inherited.keys && std::ranges::all_of(proposal.keys, [&](const auto& entry) {
           return proposal.level->line_among({entry.first}) == inherited.level->line_among({entry.first}) ||
                  !proposal.level->sets({entry.first});
         });
}

/// What the hop leaves to those below, or nothing if `room` is too little.
std::optional<Duration> propose_for(const Hop& hop, Duration room, std::vector<Proposal>& proposals) {
  Proposal inherited;
  Duration below{};
  const double heaviest_level = weight_of(hop);
  for (const Level& level : hop.levels) {
    if (level.rules.streaming.value_or(false)) {
      below = room;
      continue;
    }
    const Level wanted =
        fitted(level, rounded(scaled(room, share_passed_down * weight_of(level) / heaviest_level)));
    const bool has_lost_pauses = wanted.backoff_time() < finest_step && level.backoff_time() >= finest_step;
    if (std::min(wanted.timeout(), wanted.attempt_timeout()) < finest_step || has_lost_pauses)
      return std::nullopt;
    below = std::max(below, limit_below(hop, wanted, {.time = room}).time);
    const Proposal proposal = proposal_for(hop, level, wanted, inherited);
    if (!follows_from(inherited, proposal)) proposals.push_back(proposal);
    if (level.match.empty()) inherited = proposal;
  }
  return below;
}

}  // namespace

std::expected<std::vector<Proposal>, std::string> propose(const System& system, Duration target) {
  const std::vector<double> weights = weights_of_calls(system);
  std::vector<Duration> budgets(system.junctions.size(), target);
  std::vector<Proposal> proposals;
  for (const Hop& hop : system.hops) {
    const double share = hop.is_front ? 1 : weight_of(hop) / weights[hop.from];
    const std::optional<Duration> below = propose_for(hop, scaled(budgets[hop.from], share), proposals);
    if (!below) {
      return std::unexpected{"a target of " + config::duration_text(target) + " leaves too little time for " +
                             hop.name() + "; raise it, or make fewer calls or attempts on the way there"};
    }
    if (hop.to) budgets[*hop.to] = std::min(budgets[*hop.to], *below);
  }
  return proposals;
}

}  // namespace ballast::tools::check
