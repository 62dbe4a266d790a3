#include <deque>
#include <vector>

#include <gtest/gtest.h>

#include "driver.hpp"

namespace ballast::test {
namespace {

TEST(Route, SharesItsDependencysLimitsUnlessItKeepsThemApart) {
  const PolicySettings settings{.rate_limit = {.rate = per_second(2)}, .bulkhead = {.limit = 1}};
  World world{settings};
  Pipeline sharing{settings, world.pipeline, {}};
  Pipeline apart{settings, world.pipeline, {.rate_limit = true, .bulkhead = true}};
  const Driver holder{world};
  EXPECT_EQ(Driver(world, sharing, a_read).answer(), Reason::bulkhead_full);
  EXPECT_EQ(Driver(world, sharing, a_read).answer(), Reason::rate_limited);
  EXPECT_EQ(Driver(world, apart, a_read).latest(), 1U);
}

TEST(Route, HasItsOwnBreakerButSharesTheBudgetAndTheEndpoints) {
  const PolicySettings settings{.endpoints = {"a"}, .breaker = {.min_calls = 1}};
  World world{settings};
  Pipeline route{settings, world.pipeline, {}};
  Driver(world, route, a_read).always(Outcome::transient_failure());
  EXPECT_FALSE(route.breaker().is_closed());
  EXPECT_TRUE(world.pipeline.breaker().is_closed());
  EXPECT_EQ(world.metrics().retry_tokens, 8);
  EXPECT_EQ(world.metrics().endpoints.at(0).failures, 3U);
}

TEST(Pipeline, AnnouncesAndCountsEachDecision) {
  World world{{.name = "stock", .breaker = {.min_calls = 1}, .retry = {.attempts = 2}}};
  Driver{world}.always(Outcome::transient_failure());
  world.pipeline.fell_back(Reason::failed, world.now);

  using enum Event::Kind;
  EXPECT_TRUE(std::ranges::equal(
      world.events, std::vector{retry_scheduled, retry_refused, breaker_changed, call_ended, fell_back}, {},
      &Event::kind));
  EXPECT_EQ(world.events.back().policy, "stock");
  const Counts counts = world.metrics().counts;
  EXPECT_EQ(counts.ended(Reason::failed), 1U);
  EXPECT_EQ(counts.retry_share(), 0.5);
  EXPECT_EQ(counts.fallbacks, 1U);
}

TEST(Pipeline, ReportsNothingOfStagesThatAreOff) {
  const Metrics metrics = World{{.breaker = off, .bulkhead = off, .retry = off}}.metrics();
  EXPECT_FALSE(metrics.breaker || metrics.bulkhead || metrics.retry_tokens);
}

TEST(Pipeline, KeepsExactCountsOfCallsFromManyThreads) {
  Pipeline pipeline{{.endpoints = {"a", "b", "c"}}};
  on_threads(20, [&] {
    World clock;
    for (int i = 0; i < 100; ++i) {
      Driver(clock, pipeline, a_read).always(i % 10 == 9 ? Outcome::failure() : Outcome::success());
    }
  });
  const Metrics metrics = pipeline.metrics(t0);
  EXPECT_EQ(metrics.counts.ended(Reason::ok), 1800U);
  EXPECT_EQ(metrics.breaker.value().results.calls, 2000U);
  EXPECT_EQ(metrics.bulkhead.value().in_use, 0U);
}

TEST(Pipeline, ARouteTeachesTheAdaptiveLimitThatItShares) {
  World world{{.bulkhead = {.limit = adaptive}}};
  Pipeline route{{.retry = off}, world.pipeline, {}};
  const std::uint32_t first_limit = world.metrics().bulkhead->limit;
  for (int round = 0; round < 100; ++round) {
    std::deque<Driver> calls;
    for (std::uint32_t i = 0; i < first_limit; ++i) calls.emplace_back(world, route, a_read);
    world.now += 10ms;
    for (Driver& call : calls) call.end(Outcome::overloaded());
  }
  EXPECT_LT(world.metrics().bulkhead->limit, first_limit);
}

}  // namespace
}  // namespace ballast::test
