#include "ballast/tools/simulate/world/timeline.hpp"

#include <algorithm>

#include "ballast/tools/simulate/world/world.hpp"

namespace ballast::tools::simulate {

Timeline::Timeline(World& world, std::deque<Crowd>& crowds)
    : Timer{world.agenda}, world_{world}, crowds_{crowds} {
  for (std::size_t index = 0; const Change& change : world.plan.setting.timeline) {
    moments_.push_back({.at = change.at, .change = index});
    if (change.span != forever) moments_.push_back({.at = change.at + change.span, .change = index});
    ++index;
  }
  std::ranges::stable_sort(moments_, {}, &Moment::at);
  set_for_next();
}

void Timeline::ring() {
  const Change& change = world_.plan.setting.timeline[moments_[next_++].change];
  change.service.empty() ? change_load(change) : change_service(change);
  set_for_next();
}

void Timeline::set_for_next() {
  if (next_ < moments_.size()) set(World::start + moments_[next_].at);
}

bool Timeline::holds(const Change& change) const {
  return world_.elapsed() >= change.at && world_.elapsed() - change.at < change.span;
}

void Timeline::change_load(const Change& change) {
  const Plan& plan = world_.plan;
  const std::size_t load = *plan.find_load(change.load);
  if (holds(change)) crowds_[load].send(change.burst);
  if (!change.rate) return;
  double rate = plan.setting.loads[load].rate;
  for (const Change& other : plan.setting.timeline) {
    if (other.rate && holds(other) && plan.find_load(other.load) == load) rate = *other.rate;
  }
  crowds_[load].set_rate(rate);
}

void Timeline::change_service(const Change& change) {
  const std::size_t index = *world_.plan.find_tier(change.service);
  const Tier& tier = world_.plan.tiers[index];
  std::vector<Conditions> faults(tier.replicas);
  for (const Change& other : world_.plan.setting.timeline) {
    if (other.service != change.service || !holds(other)) continue;
    for (auto [place, end] = replicas_of(other, tier); place < end; ++place)
      faults[place].overlay(other.conditions);
  }
  for (auto [place, end] = replicas_of(change, tier); place < end; ++place)
    world_.fleet[index][place]->suffer(faults[place]);
  world_.jobs.for_each([](Job& job) { job.crash_with_replica(); });
}

}  // namespace ballast::tools::simulate
