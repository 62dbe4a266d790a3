#include "ballast/tools/simulate/world/checker.hpp"

#include "ballast/tools/simulate/world/world.hpp"

namespace ballast::tools::simulate {

Checker::Checker(World& world, Replica& owner, const Link& link, std::uint32_t endpoint)
    : Timer{world.agenda}, world_{world}, owner_{owner}, link_{link}, endpoint_{endpoint} {
  set(world.now + world.random.within({}, link.config->health_check->interval));
}

void Checker::ring() {
  const config::Probe& probe = *link_.config->health_check;
  bool passed = false;
  if (!next_check_) {
    next_check_ = after(world_.now, probe.interval);
    const State state = world_.replica_behind(link_, endpoint_, owner_).state();
    passed = state == State::up || (state == State::hung && probe.way == config::Probe::Way::tcp);
    if (!passed && state != State::down) return set(after(world_.now, probe.timeout));
  }
  owner_.pipeline(link_.first_pipeline).note_check(endpoint_, passed, probe.rule, world_.now);
  if (!world_.is_over()) set(std::max(*std::exchange(next_check_, {}), world_.now));
}

}  // namespace ballast::tools::simulate
