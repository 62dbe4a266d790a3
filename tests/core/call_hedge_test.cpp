#include <algorithm>
#include <vector>

#include <gtest/gtest.h>

#include "driver.hpp"

namespace ballast::test {
namespace {

PolicySettings hedging() { return {.endpoints = {"a", "b"}, .hedge = {.after = 20ms}}; }

/// A read whose hedge has just become due.
struct Straggler : Driver {
  explicit Straggler(World& world, const CallTerms& terms = an_async_read) : Driver{world, terms} {
    pass(20ms);
  }

  [[nodiscard]] bool is_hedged() const { return attempts.back().role == AttemptPlan::Role::hedge; }
};

/// Of `calls` slow reads, how many were hedged. The hedge wins if it `wins`.
int hedges_among(World& world, int calls, bool wins) {
  int hedges = 0;
  for (int i = 0; i < calls; ++i) {
    Straggler read{world};
    hedges += read.is_hedged() ? 1 : 0;
    read.pass(1ms);
    read.end(Outcome::success(), wins ? read.latest() : 1);
  }
  return hedges;
}

TEST(Hedge, StartsOnceAfterItsDelayAtAnotherEndpoint) {
  World world{hedging()};
  Driver read{world, an_async_read};
  read.pass(20ms - 1ns);
  EXPECT_EQ(read.latest(), 1U);
  read.pass(5s);
  ASSERT_EQ(read.latest(), 2U);
  EXPECT_EQ(read.attempts[1].began, t0 + 20ms);
  EXPECT_NE(read.attempts[1].endpoint, read.attempts[0].endpoint);
  EXPECT_EQ(world.events.at(0).kind, Event::Kind::hedge_started);
}

TEST(Hedge, TheLoserIsCancelledAndIsNoEvidence) {
  for (const std::uint32_t winner : {1U, 2U}) {
    World world{hedging()};
    Straggler read{world};
    read.end(Outcome::success(), winner);
    read.end(Outcome::connection_lost(), 3 - winner);
    EXPECT_EQ(read.call.ending().decided_by, winner);
    EXPECT_TRUE(read.attempts.at(2 - winner).cancelled);
    const Metrics metrics = world.metrics();
    EXPECT_EQ(metrics.counts.hedges_won, winner - 1);
    EXPECT_TRUE(world.evidence().calls == 1 && world.evidence().failed == 0);
    for (const EndpointStatus& one : metrics.endpoints) EXPECT_EQ(one.failures + one.in_flight, 0U);
  }
}

TEST(Hedge, IsOnlyForReadsThatCanBeSentAgainByADriverThatCanOverlap) {
  World world{hedging()};
  EXPECT_FALSE(Straggler(world, {.safety = Safety::idempotent, .may_overlap = true}).is_hedged());
  EXPECT_FALSE(Straggler(world, {.safety = Safety::write, .may_overlap = true}).is_hedged());
  EXPECT_FALSE(Straggler(world, a_read).is_hedged());
  Driver streamed{world, an_async_read};
  streamed.call.forbid_resending();
  streamed.pass(1s);
  EXPECT_EQ(streamed.latest(), 1U);
}

TEST(Hedge, GoesToAnotherZone) {
  PolicySettings settings{.hedge = {.after = 20ms, .budget = 1}};
  for (int i = 0; i < 200; ++i) {
    settings.endpoints.push_back(std::to_string(i));
    settings.zones.emplace_back(i < 190 ? "north" : "south");
  }
  World world{settings};
  for (int i = 0; i < 50; ++i) {
    Straggler read{world};
    EXPECT_NE(settings.zones[read.attempts.at(0).endpoint], settings.zones[read.attempts.at(1).endpoint]);
    read.end(Outcome::success());
  }
}

TEST(Hedge, GoesToASoleEndpointButNotBackToOneThatFailedTheCall) {
  World sole{{.endpoints = {"balancer"}, .hedge = {.after = 20ms}}};
  EXPECT_TRUE(Straggler{sole}.is_hedged());

  World world{hedging()};
  Driver read{world, an_async_read};
  read.end(Outcome::never_sent());
  read.pass(1s);
  EXPECT_EQ(read.latest(), 2U);
  EXPECT_EQ(world.not_hedged(NoHedge::endpoint), 1U);
}

TEST(Hedge, AnErrorNeverWinsWhileTheOtherAttemptRuns) {
  for (const std::uint32_t failing : {1U, 2U}) {
    for (const Outcome& error : {Outcome::failure(), Outcome::overloaded(), Outcome::never_sent()}) {
      World world{hedging()};
      Straggler read{world};
      read.end(error, failing);
      EXPECT_EQ(world.metrics().bulkhead->in_use, 1U);
      read.pass(1s);
      EXPECT_TRUE(read.answers == 0 && read.latest() == 2);
      read.end(Outcome::success(), 3 - failing);
      EXPECT_EQ(read.answer(), Reason::ok);
      EXPECT_EQ(world.evidence().failed, 0U);
    }
  }
}

TEST(Hedge, RetriesFollowWhenBothFailAndAreNotHedged) {
  World world{hedging()};
  Straggler read{world};
  read.end(Outcome::transient_failure(), 1);
  read.end(Outcome::transient_failure(), 2);
  read.pass(1s);
  EXPECT_EQ(read.latest(), 3U);
  EXPECT_EQ(read.always(Outcome::transient_failure()), 4U);
  EXPECT_EQ(world.evidence().failed, 1U);
}

TEST(Hedge, OneThatTheDriverHasNoRoomForDoesNotDecideTheCall) {
  World world{hedging()};
  Straggler read{world};
  read.end(Outcome::transient_failure(), 1);
  read.end(Outcome::refused(Reason::bulkhead_full), 2);
  read.always(Outcome::success());
  EXPECT_EQ(read.answer(), Reason::ok);
}

TEST(Hedge, KeepsToItsBudget) {
  World world{hedging()};
  EXPECT_NEAR(hedges_among(world, 1000, true), 10 + 100, 1);
  EXPECT_GT(world.not_hedged(NoHedge::budget), 800U);
  EXPECT_GE(world.metrics().retry_tokens, 10);
}

TEST(Hedge, ThinsOutWhileHedgesLoseAndReturnsWhenTheyWin) {
  World world{{.hedge = {.after = 20ms, .budget = 1}}};
  hedges_among(world, 500, false);
  EXPECT_NEAR(hedges_among(world, 500, false), 25, 15);
  EXPECT_LT(world.metrics().hedge->win_rate, 0.01);
  hedges_among(world, 100, true);
  EXPECT_EQ(hedges_among(world, 100, true), 100);
}

TEST(Hedge, LeavesTheLastPermitsAlone) {
  World world{{.bulkhead = {.limit = 4}, .hedge = {.after = 20ms}}};
  const Driver one{world};
  {
    const Driver two{world};
    EXPECT_FALSE(Straggler{world}.is_hedged());
    EXPECT_EQ(world.not_hedged(NoHedge::load), 1U);
  }
  const Straggler read{world};
  EXPECT_TRUE(read.is_hedged());
  EXPECT_EQ(world.metrics().bulkhead->in_use, 3U);
}

TEST(Hedge, RestsForASecondAfterAnOverloadSignal) {
  World world{hedging()};
  Driver{world, a_write}.end(Outcome::overloaded());
  world.now += 1s - 21ms;
  EXPECT_FALSE(Straggler{world}.is_hedged());
  EXPECT_TRUE(Straggler{world}.is_hedged());
}

TEST(Hedge, NoneStartsWhileTheBreakerIsOpenOrProbing) {
  World world{{.breaker = {.min_calls = 1}, .hedge = {.after = 20ms}}};
  Driver read{world, an_async_read};
  Driver{world}.end(Outcome::failure());
  read.pass(1s);
  EXPECT_EQ(read.latest(), 1U);
  world.now += 10s;
  EXPECT_FALSE(Straggler{world}.is_hedged());
  EXPECT_EQ(world.not_hedged(NoHedge::breaker), 2U);
}

TEST(Hedge, NoneStartsThatCouldNotFinish) {
  World world{hedging()};
  world.warm_up(20, 10ms);
  CallTerms terms = an_async_read;
  terms.deadline = world.now + 25ms;
  EXPECT_FALSE(Straggler(world, terms).is_hedged());
  EXPECT_EQ(world.not_hedged(NoHedge::deadline), 1U);
}

TEST(Hedge, ItsDelayStopsDuringAPause) {
  World world{hedging()};
  Driver read{world, an_async_read};
  read.pass(5ms);
  read.call.pause(world.now);
  read.pass(1min);
  read.call.resume(world.now);
  read.pass(1s);
  EXPECT_EQ(read.attempts.at(1).began, t0 + 1min + 20ms);
}

TEST(Hedge, APercentileWaitsForSamplesAndThenCutsTheTailCheaply) {
  World world{{.endpoints = {"a", "b", "c"}, .hedge = {.after = p95}}};
  EXPECT_EQ(Driver(world, an_async_read).call.next_wake(), t0 + 10s);

  Random random{2};
  const auto latency = [&] { return random.below(100) < 3 ? 300ms : random.within(8ms, 12ms); };
  std::vector<Duration> times(4000);
  for (Duration& time : times) time = Driver(world, an_async_read).serve(latency);
  std::ranges::sort(times);
  EXPECT_LT(times.at(3960), 30ms);
  EXPECT_LT(world.metrics().counts.attempts, 4000U * 107 / 100);
  EXPECT_NEAR(in_seconds(*world.metrics().hedge->delay), 0.012, 0.001);
}

}  // namespace
}  // namespace ballast::test
