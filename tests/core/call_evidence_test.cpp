
#include <gtest/gtest.h>

#include "driver.hpp"

namespace ballast::test {
namespace {

TEST(Evidence, TheBreakerSeesOneResultForACallAndAnEndpointSeesEveryAttempt) {
  World world{{.endpoints = {"a"}}};
  Driver read{world};
  read.end(Outcome::transient_failure());
  read.always(Outcome::success());
  EXPECT_EQ(world.evidence().calls, 1U);
  EXPECT_EQ(world.evidence().failed, 0U);
  EXPECT_EQ(world.metrics().endpoints.at(0).failures, 1U);
}

TEST(Evidence, FailuresCountAgainstTheDependencyAndTheCallersFaultsDoNot) {
  World world{{.retry = off}};
  for (const Outcome& outcome : {Outcome::failure(), Outcome::timed_out(), Outcome::connection_lost(),
                                 Outcome::never_sent(), Outcome::caller_fault()}) {
    Driver{world}.end(outcome);
  }
  EXPECT_EQ(world.evidence().calls, 5U);
  EXPECT_EQ(world.evidence().failed, 4U);
}

TEST(Evidence, OverloadLocalRefusalsAndImpatientCallersAreNone) {
  World world{{.endpoints = {"a"}}};
  Driver{world}.always(Outcome::overloaded());
  Driver{world}.end(Outcome::refused(Reason::out_of_resources));
  Driver{world}.cancel();
  Driver(world, {.deadline = world.now + 100ms}).wake();
  Driver connecting{world, {.deadline = world.now + 3ms}};
  connecting.call.connecting(1);
  connecting.wake();
  connecting.cancel();
  EXPECT_EQ(world.evidence().calls, 0U);
  EXPECT_EQ(world.metrics().endpoints.at(0).failures, 0U);
}

TEST(Evidence, AnAbandonedAttemptIsSlowOnceItOutlastsSlowCall) {
  World world{{.breaker = {.slow_call = 500ms}}};
  Driver leaving{world};
  leaving.pass(501ms);
  leaving.cancel();
  Driver(world, {.deadline = world.now + 501ms}).wake();
  EXPECT_EQ(world.evidence().slow, 2U);
  EXPECT_EQ(world.evidence().failed, 0U);
}

TEST(Evidence, AnAbandonedAttemptIsSlowOnceItOutlastsASecondAndTenTimesTheP99) {
  World world;
  for (int i = 0; i < 20; ++i) Driver{world}.end(Outcome::success());
  Driver(world, {.deadline = world.now + 1s}).wake();
  EXPECT_EQ(world.evidence().slow, 0U);
  Driver(world, {.deadline = world.now + 1001ms}).wake();
  EXPECT_EQ(world.evidence().slow, 1U);
}

TEST(Evidence, SlownessAddsUpAttemptsButNotBackoffs) {
  for (const auto& [each, slow_calls] : {std::pair{400ms, 0U}, {600ms, 1U}}) {
    World world{{.breaker = {.slow_call = 1s}}};
    Driver read{world};
    read.pass(each);
    read.end(Outcome::transient_failure(2s));
    read.pass(2s + each);
    read.end(Outcome::success());
    EXPECT_EQ(world.evidence().slow, slow_calls);
  }
}

TEST(Evidence, ABodyThatBreaksOffIsAFailureAndIsNotRetried) {
  World world;
  Driver read{world};
  read.commit();
  EXPECT_EQ(read.answer(), Reason::ok);
  read.end(Outcome::connection_lost());
  EXPECT_EQ(world.evidence().failed, 1U);
  EXPECT_TRUE(read.answers == 1 && read.latest() == 1);
}

TEST(Evidence, ACallerWhoLeavesInMidBodyLeavesASuccess) {
  World world;
  Driver read{world};
  read.commit();
  read.cancel();
  EXPECT_TRUE(world.evidence().calls == 1 && world.evidence().failed == 0);
}

}  // namespace
}  // namespace ballast::test
