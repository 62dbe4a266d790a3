#include <deque>

#include "ballast/tools/simulate/results/histogram.hpp"
#include "ballast/tools/simulate/world/agenda.hpp"
#include "ballast/tools/simulate/world/world.hpp"
#include "support.hpp"

namespace ballast::tools::simulate {
namespace {

struct Alarm final : Timer {
  explicit Alarm(Agenda& agenda) : Timer{agenda} {}
  void ring() override { due = never; }
  void set_to(Instant time) { set(due = time); }

  Instant due = never;
};

TEST(Agenda, AlwaysKnowsTheEarliestTimer) {
  Agenda agenda;
  std::deque<Alarm> alarms;
  while (alarms.size() < 100) alarms.emplace_back(agenda);
  Random random{1};
  for (unsigned turn = 0; turn < 5000; ++turn) {
    alarms[random.below(100)].set_to(
        turn % 5 == 0 ? never : Instant{std::chrono::milliseconds{turn + random.below(1000)}});
    if (turn % 4 == 0 && agenda.next() != never) agenda.ring_next();
    ASSERT_EQ(agenda.next(), std::ranges::min_element(alarms, {}, &Alarm::due)->due);
  }
  alarms.clear();
  EXPECT_EQ(agenda.next(), never);
}

TEST(Histogram, IsCloseAtEveryScale) {
  EXPECT_FALSE(Histogram{}.percentile(0.5));
  for (Duration span{1}; span < std::chrono::hours{24}; span += (span / 3) + Duration{1}) {
    Histogram histogram;
    for (const Duration one : {Duration::zero(), span, span * 2}) histogram.add(one);
    EXPECT_NEAR(*histogram.percentile(0.5), in_seconds(span), 0.004 * in_seconds(span));
  }
}

TEST(World, KeepsNothingOfRequestsThatHaveEnded) {
  const Loaded loaded = parse(R"(
duration: 10s
sidecars:
  - {service: a, dependencies: {b: {timeout: 80ms, hedge: {tied: true}, fallback: {dependency: c}}, c: {timeout: 50ms}}}
  - {service: b, inbound: {bulkhead: {limit: 3, max_wait: 40ms}, peers: "b:80"}}
services:
  b: {replicas: 2, workers: 2, queue: 1, errors: 20%, latency: {mean: 20ms}, delay: 1ms, abandoned: drop}
  c: {state: hung}
load: {to: a, rate: 200/s, timeout: 100ms}
)",
                              "s.yaml");
  ASSERT_EQ(problems_of(loaded), "");
  World world{loaded->variants.front(), 1};
  const Crowd crowd{world, 0, 1};
  std::size_t most = 0;
  while (world.step(World::start + std::chrono::minutes{1})) most = std::max(most, world.network.trips());
  EXPECT_THAT(most, testing::AllOf(testing::Gt(10U), testing::Lt(200U)));
  EXPECT_EQ(world.network.trips() + world.exchanges.size() + world.jobs.size() + world.users.size(), 0U);
  EXPECT_EQ(world.agenda.next(), never);
}

}  // namespace
}  // namespace ballast::tools::simulate
