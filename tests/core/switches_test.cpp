#include <gtest/gtest.h>

#include "driver.hpp"

namespace ballast::test {
namespace {

constexpr CallTerms a_read_with_fallback{.safety = Safety::read_only, .has_fallback = true};

TEST(Observing, CountsWhatEachStageWouldRefuseAndRefusesNothing) {
  World world{{.rate_limit = {.rate = per_second(2)},
               .breaker = {.min_calls = 1},
               .bulkhead = {.limit = 1, .max_wait = 1s},
               .mode = Mode::observe}};
  Driver{world}.end(Outcome::failure());
  const Driver running{world};
  EXPECT_EQ(Driver{world}.always(Outcome::transient_failure()), 3U);
  const Counts counts = world.metrics().counts;
  EXPECT_EQ(counts.would_have_ended(Reason::rate_limited), 1U);
  EXPECT_EQ(counts.would_have_ended(Reason::breaker_open), 2U);
  EXPECT_EQ(counts.would_have_ended(Reason::bulkhead_full), 1U);
  EXPECT_EQ(counts.ended(Reason::failed), counts.total_calls());
}

TEST(Observing, MakesNobodyWaitForATurn) {
  World world{{.rate_limit = {
                   .rate = per_second(2), .algorithm = RateAlgorithm::leaky_bucket, .mode = Mode::observe}}};
  for (int i = 0; i < 5; ++i) EXPECT_EQ(Driver{world}.latest(), 1U);
  EXPECT_EQ(world.metrics().counts.would_have_ended(Reason::rate_limited), 2U);
}

TEST(Observing, YieldsToAStagesOwnModeAndToAnOperator) {
  World world{{.bulkhead = {.limit = 1, .mode = Mode::enforce}, .mode = Mode::observe}};
  const Driver running{world};
  EXPECT_EQ(Driver{world}.answer(), Reason::bulkhead_full);
  world.pipeline.breaker().force(Force::open, world.now);
  EXPECT_EQ(Driver{world}.answer(), Reason::breaker_open);
}

TEST(ForcedBreaker, OpensUntilItsExpiryEvenIfTheStageIsOff) {
  World world{{.breaker = off}};
  world.pipeline.breaker().force(Force::open, t0, t0 + 1min);
  world.now += 59s;
  EXPECT_EQ(Driver{world}.call.ending().retry_after, 1s);
  world.now += 1s;
  EXPECT_EQ(Driver{world}.latest(), 1U);
  EXPECT_EQ(world.events.back().breaker, BreakerState::closed);
}

TEST(ForcedBreaker, IgnoresFailuresUntilItsExpiry) {
  World world{{.breaker = {.min_calls = 2}}};
  world.pipeline.breaker().force(Force::closed, t0, t0 + 1min);
  for (int i = 0; i < 10; ++i) Driver{world}.end(Outcome::failure());
  world.now += 1min;
  for (int i = 0; i < 2; ++i) Driver{world}.end(Outcome::failure());
  EXPECT_EQ(world.metrics().counts.ended(Reason::failed), 12U);
  EXPECT_EQ(Driver{world}.answer(), Reason::breaker_open);
}

TEST(ForcedBreaker, ReturnsToItsStandingValueBeforeAnotherCallPasses) {
  World world{{.force = {.breaker = Force::open}}};
  Breaker& breaker = world.pipeline.breaker();
  EXPECT_EQ(Driver{world}.answer(), Reason::breaker_open);
  breaker.force(Force::closed, t0, t0 + 1min);
  EXPECT_EQ(Driver{world}.latest(), 1U);
  world.now += 1min;
  EXPECT_EQ(Driver{world}.answer(), Reason::breaker_open);
  breaker.force(Force::closed, world.now);
  breaker.force(Force::none, world.now);
  EXPECT_EQ(Driver{world}.answer(), Reason::breaker_open);
}

TEST(ForcedFallback, TakesOnlyCallsThatHaveOneUntilItsExpiry) {
  World world;
  world.pipeline.fallback().force(FallbackForce::active, t0 + 1min);
  const Driver diverted{world, a_read_with_fallback};
  EXPECT_TRUE(diverted.answer() == Reason::fallback_forced && diverted.latest() == 0);
  EXPECT_EQ(Driver{world}.latest(), 1U);
  world.now += 1min;
  EXPECT_EQ(Driver(world, a_read_with_fallback).latest(), 1U);
  EXPECT_EQ(std::ranges::count(world.events, Event::Kind::fallback_switched, &Event::kind), 2);
}

TEST(ForcedFallback, ReturnsToItsStandingValue) {
  World world{{.force = {.fallback = FallbackForce::disabled}}};
  const auto falls_back = [&] {
    return world.pipeline.may_fall_back({.reason = Reason::failed}, Safety::read_only, Substitute::answer,
                                        world.now);
  };
  EXPECT_FALSE(falls_back());
  world.pipeline.fallback().force(FallbackForce::active, t0 + 1min);
  EXPECT_TRUE(falls_back());
  world.now += 1min;
  EXPECT_FALSE(falls_back());
  EXPECT_EQ(world.metrics().fallback.forced_until, never);
}

TEST(ActiveFallback, LastsUntilTheDependencyHasTakenOverForASecond) {
  World world;
  const auto fall_back = [&] { world.pipeline.fell_back(Reason::failed, world.now); };
  EXPECT_EQ(world.metrics().fallback.active_for, 0s);
  fall_back();
  world.now += 1min;
  fall_back();
  world.warm_up(1, 500ms);
  EXPECT_EQ(world.metrics().fallback.active_for, 1min + 500ms);
  world.now += 500ms;
  EXPECT_EQ(world.metrics().fallback.active_for, 0s);
  fall_back();
  world.now += 5s;
  EXPECT_EQ(world.metrics().fallback.active_for, 5s);
}

TEST(ActiveFallback, IsNotEndedByCallsThatPassAForcedOne) {
  World world{{.force = {.fallback = FallbackForce::active}}};
  world.pipeline.fell_back(Reason::fallback_forced, world.now);
  world.warm_up(2, 1s);
  EXPECT_EQ(world.metrics().fallback.active_for, 2s);
}

}  // namespace
}  // namespace ballast::test
