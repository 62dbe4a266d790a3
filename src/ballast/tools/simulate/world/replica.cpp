#include "ballast/tools/simulate/world/replica.hpp"

#include <algorithm>
#include <limits>

#include "ballast/config/meaning.hpp"
#include "ballast/tools/simulate/world/job.hpp"

namespace ballast::tools::simulate {

Replica::Replica(const Tier& tier) : tier_{tier} {
  live_under(tier.conditions);
  for (const Link& link : tier.links) {
    for (const config::Route& route : link.routes) {
      PolicySettings policy = route.rules.policy;
      if (link.is_inbound) policy.reserve = {};  // the service gets all the time, and is told to leave some
      const Pipeline::Apart apart{.rate_limit = route.own_rate_limit, .bulkhead = route.own_bulkhead};
      pipelines_.push_back(
          pipelines_.size() == link.first_pipeline
              ? std::make_unique<Pipeline>(std::move(policy))
              : std::make_unique<Pipeline>(std::move(policy), pipeline(link.first_pipeline), apart));
    }
    const bool keeps_copies = std::ranges::any_of(link.routes, config::keeps_copies);
    copies_.push_back(keeps_copies ? std::make_unique<StaleStore>(link.config->stale_limit) : nullptr);
  }
}

Replica::~Replica() {
  while (!pipelines_.empty()) pipelines_.pop_back();  // routes before their dependency
}

void Replica::suffer(const Conditions& faults) {
  own_conditions_ = tier_.conditions;
  for (Conditions& conditions : own_conditions_) conditions.overlay(faults);
  live_under(own_conditions_);
  if (state() == State::down) queue_.clear();
  serve_queue();
}

void Replica::live_under(std::span<const Conditions> present) {
  conditions_ = present;
  workers_ = conditions().workers.value_or(std::numeric_limits<std::uint32_t>::max());
  state_ = conditions().state.value_or(State::up);
}

bool Replica::take_worker() {
  if (!queue_.empty() || !has_idle_worker()) return false;
  ++busy_;
  return true;
}

void Replica::free_worker() {
  --busy_;
  serve_queue();
}

bool Replica::enqueue(Job& job) {
  if (queue_.size() >= conditions().queue.value_or(Conditions::usual_queue)) return false;
  queue_.push_back(&job);
  return true;
}

void Replica::serve_queue() {
  while (!queue_.empty() && has_idle_worker()) {
    Job& job = *queue_.front();
    queue_.pop_front();
    if (job.leave_queue()) ++busy_;
  }
}

}  // namespace ballast::tools::simulate
