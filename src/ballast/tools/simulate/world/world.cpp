#include "ballast/tools/simulate/world/world.hpp"

namespace ballast::tools::simulate {

World::World(const Plan& to_follow, std::uint64_t seed)
    : plan{to_follow}, random{seed}, recorder{to_follow}, network{now, to_follow.setting.network} {
  for (const Tier& tier : plan.tiers) {
    auto& replicas = fleet.emplace_back();
    while (replicas.size() < tier.replicas) replicas.push_back(std::make_unique<Replica>(tier));
  }
}

[[gnu::flatten]] bool World::step(Instant limit) {
  if (!network.is_busy()) {
    const Instant message = network.next();
    const Instant timer = agenda.next();
    if (std::min(message, timer) > limit) return false;
    now = std::min(message, timer);
    // Messages first, so that a reply which comes just in time is not lost to its timeout.
    if (timer < message) {
      agenda.ring_next();
      return true;
    }
  }
  if (Trip* request = network.deliver_next()) take(*request);
  return true;
}

Replica& World::any_replica_of(std::size_t tier) {
  return *fleet[tier][random.below(static_cast<std::uint32_t>(fleet[tier].size()))];
}

Replica& World::replica_behind(const Link& link, std::uint32_t endpoint, Replica& caller) {
  if (link.spread == Link::Spread::own_replica) return caller;
  return link.spread == Link::Spread::by_endpoint ? *fleet[link.callee][endpoint]
                                                  : any_replica_of(link.callee);
}

void World::take(Trip& request) {
  const State state = request.replica->state();
  if (state == State::down) return network.answer(request, Reply::none(Reason::unreachable));
  if (state == State::unreachable && request.crosses_hosts) return network.ignore(request);
  if (std::holds_alternative<Hop>(request.stop->does)) return exchanges.make(*this, request).begin();
  recorder.note_arrival(elapsed(), request.stop->tier, request.origin.windows);
  if (state == State::hung) return network.ignore(request);
  jobs.make(*this, request).begin();
}

}  // namespace ballast::tools::simulate
