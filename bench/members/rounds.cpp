// Counts, in virtual time, the rounds that groups of several sizes need to agree, and what each member sends.

#include <iomanip>
#include <iostream>

#include "world.hpp"

namespace ballast::gossip {
namespace {

constexpr int trials = 3;

/// The worst of the trials.
struct Figures {
  int cold_start = 0;
  int join = 0;
  int catch_up = 0;
  int leave = 0;
  int death = 0;
  std::uint64_t idle_bytes = 0;
  std::uint64_t busy_bytes = 0;
  std::uint64_t wrong_convictions = 0;
};

/// Of the mean member, each second.
std::uint64_t bytes_during(World& world, const std::function<void()>& events) {
  const Instant began = world.now;
  const std::uint64_t before = world.total(&Counts::sent_bytes);
  events();
  const auto sent = static_cast<double>(world.total(&Counts::sent_bytes) - before);
  return static_cast<std::uint64_t>(sent / in_seconds(world.now - began) /
                                    static_cast<double>(world.running()));
}

void try_once(std::size_t size, std::uint64_t seed, Figures& worst) {
  World world{size, seed};
  world.loss = 0.05;
  const auto note = [&](int& figure, const std::function<bool()>& condition, int earlier = 0) {
    const int rounds = earlier + world.rounds_until(condition).value();
    figure = std::max(figure, rounds);
    return rounds;
  };
  note(worst.cold_start, [&] { return world.agrees(); });
  world.run(30s);  // until the last rumours of the start have been told
  worst.idle_bytes = std::max(worst.idle_bytes, bytes_during(world, [&] { world.run(2s); }));

  world.boot(size);
  const int known = note(worst.join, [&] { return world.callers_of(size) == size; });
  note(worst.catch_up, [&] { return world.agrees(); }, known);
  world.node(size).leave(world.now);
  world.flush(size);
  world.kill(size);
  note(worst.leave, [&] { return world.callers_of(size) == 0; });

  worst.wrong_convictions += world.total(&Counts::convictions);
  world.kill(seed);
  const auto convict = [&] { note(worst.death, [&] { return world.callers_of(seed) == 0; }); };
  worst.busy_bytes = std::max(worst.busy_bytes, bytes_during(world, convict));
}

void print_row(const auto&... cells) { ((std::cout << std::setw(13) << cells), ...) << '\n' << std::flush; }

}  // namespace
}  // namespace ballast::gossip

int main() {
  using namespace ballast::gossip;
  std::cout << "Rounds until all members agree, at 5% loss; the worst of " << trials << " trials\n";
  print_row("members", "join", "catch up", "leave", "death", "cold start", "B/s idle", "B/s death",
            "wrongly dead");
  for (const std::size_t size : {10U, 100U, 1000U}) {
    Figures worst;
    for (std::uint64_t seed = 1; seed <= trials; ++seed) try_once(size, seed, worst);
    print_row(size, worst.join, worst.catch_up, worst.leave, worst.death, worst.cold_start, worst.idle_bytes,
              worst.busy_bytes, worst.wrong_convictions);
  }
}
