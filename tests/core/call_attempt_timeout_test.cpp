#include <gtest/gtest.h>

#include "driver.hpp"

namespace ballast::test {
namespace {

/// The parameter is whether the driver can let an attempt run on past a limit.
class AdaptiveTimeout : public testing::TestWithParam<bool> {
 protected:
  World world{{.endpoints = {"a", "b"}, .timeout = 5s, .retry = {.attempt_timeout = adaptive}}};
  const CallTerms terms{.safety = Safety::read_only, .may_overlap = GetParam()};
};

INSTANTIATE_TEST_SUITE_P(EitherDriver, AdaptiveTimeout, testing::Bool());

TEST_P(AdaptiveTimeout, DoublesAndSparesTheLastAttempt) {
  EXPECT_EQ(Driver(world, terms).call.next_wake(), t0 + 5s);
  world.warm_up(50, 100ms);
  const Duration usual = scaled(*world.metrics().p99_latency, 1.5);
  Driver read{world, terms};
  for (const Duration limit : {usual, 2 * usual}) {
    EXPECT_EQ(read.call.next_wake(), world.now + limit);
    read.wake();
    EXPECT_TRUE(read.attempts.back().cancelled);
    read.wake();
  }
  read.pass(read.call.deadline() - world.now - 1ns);
  EXPECT_TRUE(read.latest() == 3 && !read.attempts.back().cancelled);
}

TEST_P(AdaptiveTimeout, CutsOnlyReadsThatCouldBeRetried) {
  world.warm_up(50, 1ms);
  for (const auto& change : std::initializer_list<void (*)(CallTerms&)>{
           [](CallTerms& given) { given.safety = Safety::write; },
           [](CallTerms& given) { given.safety = Safety::idempotent; },
           [](CallTerms& given) { given.retries = 0; }}) {
    CallTerms changed = terms;
    change(changed);
    Driver call{world, changed};
    EXPECT_EQ(call.serve([] { return 4s; }), 4s);
    EXPECT_EQ(call.answer(), Reason::ok);
    world.warm_up(200, 1ms);
  }
}

TEST_P(AdaptiveTimeout, RecoversWithNoFailureWhenTheDependencyBecomesSlowerForGood) {
  world.warm_up(2000, 10ms);
  for (int i = 0; i < 100; ++i) Driver(world, terms).serve([] { return 200ms; });
  const std::uint64_t retries = world.metrics().counts.retries;
  for (int i = 0; i < 100; ++i) Driver(world, terms).serve([] { return 200ms; });
  EXPECT_EQ(world.metrics().counts.retries, retries);
  EXPECT_EQ(world.metrics().counts.ended(Reason::ok), 2200U);
}

TEST_P(AdaptiveTimeout, GoesOnCuttingTwoHangsInAHundred) {
  world.warm_up(50, 10ms);
  Random random{3};
  int late = 0;
  for (int i = 0; i < 3000; ++i) {
    const Duration took = Driver(world, terms).serve([&] {
      return random.below(50) == 0 ? forever : random.within(8ms, 12ms);
    });
    late += took > 250ms ? 1 : 0;
  }
  EXPECT_EQ(late, 0);
  EXPECT_NEAR(static_cast<double>(world.metrics().counts.retries), 60, 25);
}

TEST(AdaptiveTimeoutOfCopies, CutsAHedgeAndATiedFollowerToo) {
  for (const HedgeSettings& hedge : {HedgeSettings{.after = 5ms}, HedgeSettings{.tied = true}}) {
    World world{{.retry = {.attempt_timeout = adaptive}, .hedge = hedge}};
    world.warm_up(50, 10ms);
    Driver read{world, an_async_read};
    if (hedge.tied) read.end(Outcome::tie_lost(), 1);
    while (read.latest() < 3 && read.answers == 0) read.wake();
    EXPECT_LT(world.now - read.attempts[0].began, 100ms);
  }
}

}  // namespace
}  // namespace ballast::test
