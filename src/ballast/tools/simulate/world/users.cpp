#include "ballast/tools/simulate/world/users.hpp"

#include "ballast/tools/simulate/world/world.hpp"

namespace ballast::tools::simulate {

User::User(World& world, std::size_t load, Origin origin)
    : Party{world.agenda}, world_{world}, began_{world.now} {
  const Load& its = world.plan.setting.loads[load];
  const Stop& entry = *world.plan.entries[load];
  line_ = world.network.send(*this, entry, world.any_replica_of(entry.tier), true);
  line_->origin = origin;
  line_->baggage.priority = its.priority;
  set(after(began_, its.timeout));
}

void User::end(const Reply& reply) {
  Answer answer = Answer::failed;
  if (reply.is_good()) answer = reply.degraded || reply.lacking ? Answer::degraded : Answer::full;
  world_.recorder.note_answer(began_ - World::start, line_->origin.windows, answer, world_.now - began_);
  world_.users.end(*this);
}

Crowd::Crowd(World& world, std::size_t load, std::uint64_t seed)
    : Timer{world.agenda},
      world_{world},
      load_{load},
      tenant_{world.plan.setting.loads[load].tenant},
      random_{seed} {
  set_rate(world.plan.setting.loads[load].rate);
}

void Crowd::set_rate(double each_second) {
  if (each_second == 0) return set(never);
  gap_ = Latency::exponential(scaled(std::chrono::seconds{1}, 1 / each_second));
  set(after(world_.now, gap_.draw(random_)));
}

void Crowd::send(std::uint32_t users) {
  const std::uint32_t items = world_.plan.setting.loads[load_].items;
  for (; users > 0; --users) {
    const std::uint16_t windows = world_.recorder.note_request(world_.elapsed(), load_);
    world_.users.make(world_, load_,
                      Origin{.tenant = tenant_, .item = random_.below(items), .windows = windows});
  }
}

void Crowd::ring() {
  if (world_.is_over()) return;
  send(1);
  set(after(world_.now, gap_.draw(random_)));
}

}  // namespace ballast::tools::simulate
