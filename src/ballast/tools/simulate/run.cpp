#include "ballast/tools/simulate/run.hpp"

#include <algorithm>
#include <deque>
#include <stdexcept>

#include "ballast/tools/simulate/results/recovery.hpp"
#include "ballast/tools/simulate/world/checker.hpp"
#include "ballast/tools/simulate/world/timeline.hpp"
#include "ballast/tools/simulate/world/world.hpp"

namespace ballast::tools::simulate {
namespace {

constexpr std::size_t most_trips = 3'000'000;
constexpr std::uint32_t steps_between_reports = 1U << 16U;

std::deque<Checker> start_checkers(World& world) {
  std::deque<Checker> checkers;
  for (const auto& replicas : world.fleet) {
    for (const Link& link : replicas.front()->tier().links) {
      const std::size_t endpoints =
          link.config->health_check ? link.routes.front().rules.policy.endpoints.size() : 0;
      for (std::uint32_t endpoint = 0; endpoint < endpoints; ++endpoint) {
        for (const auto& replica : replicas) checkers.emplace_back(world, *replica, link, endpoint);
      }
    }
  }
  return checkers;
}

/// Until the last user has had an answer or has given up.
void play(World& world, Random& seeds, const Progress& progress) {
  const Setting& setting = world.plan.setting;
  std::deque<Crowd> crowds;
  while (crowds.size() < setting.loads.size()) crowds.emplace_back(world, crowds.size(), seeds.bits());
  Timeline timeline{world, crowds};
  std::deque<Checker> checkers = start_checkers(world);

  const Instant limit =
      World::start + setting.duration + std::ranges::max(setting.loads, {}, &Load::timeout).timeout;
  for (std::uint32_t steps = 1; world.step(limit); ++steps) {
    if (world.network.trips() > most_trips) {
      throw std::runtime_error{
          "after " + text_of(world.elapsed()) +
          ", over 3 million requests are under way at once; lower the load or the fan-out, "
          "or shorten the timeouts and queues"};
    }
    if (progress && steps % steps_between_reports == 0)
      progress(std::min(1.0, in_seconds(world.elapsed()) / in_seconds(setting.duration)));
  }
}

void add(const Metrics& metrics, LinkResult& sum) {
  const Counts& counts = metrics.counts;
  for (std::size_t index = 0; index < counts.calls.size(); ++index) {
    const auto reason = static_cast<Reason>(index);
    if (is_failure(reason) || reason == Reason::overloaded) sum.failed += counts.ended(reason);
    if (is_refusal(reason)) sum.refused += counts.ended(reason);
  }
  sum.calls += counts.total_calls();
  sum.retries += counts.retries;
  sum.hedges += counts.hedges;
  sum.fallbacks += counts.fallbacks;
  if (metrics.breaker) sum.openings += metrics.breaker->times_opened;
  for (const EndpointStatus& endpoint : metrics.endpoints) sum.ejections += endpoint.ejections;
}

std::vector<LinkResult> count_links(World& world) {
  std::vector<LinkResult> sums;
  for (const auto& replicas : world.fleet) {
    for (const Link& link : replicas.front()->tier().links) {
      LinkResult& sum = sums.emplace_back(LinkResult{.link = &link});
      for (const auto& replica : replicas) {
        for (std::size_t route = 0; route < link.routes.size(); ++route)
          add(replica->pipeline(link.first_pipeline + route).metrics(world.now), sum);
      }
    }
  }
  return sums;
}

Finding judge(const Expectation& expectation, const Result& result) {
  const std::vector<Window>& windows = result.plan->setting.windows;
  const auto place = std::ranges::find(windows, expectation.window, &Window::name) - windows.begin();
  const auto& [of_users, of_tiers] = result.windows[static_cast<std::size_t>(place)];
  const auto tier = result.plan->find_tier(expectation.service);
  const std::optional<double> value = (tier ? of_tiers[*tier] : of_users)[expectation.figure];
  const Bounds& bounds = expectation.bounds;
  return {.expectation = &expectation,
          .value = value,
          .holds = value && *value >= bounds.least && *value <= bounds.most};
}

}  // namespace

Result run(const Plan& plan, std::uint32_t seed, const Progress& progress) {
  Random seeds{seed};
  World world{plan, seeds.bits()};
  play(world, seeds, progress);
  Result result{.plan = &plan,
                .windows = world.recorder.windows(),
                .slices = world.recorder.slices(),
                .links = count_links(world)};
  result.windows.front().figures[Figure::recovery] = recovery_of(plan.setting, result.slices);
  for (const Expectation& expectation : plan.setting.expectations)
    result.findings.push_back(judge(expectation, result));
  return result;
}

}  // namespace ballast::tools::simulate
