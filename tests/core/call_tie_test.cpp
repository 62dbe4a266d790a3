#include <gtest/gtest.h>

#include "driver.hpp"

namespace ballast::test {
namespace {

/// The parameter is the number of the copy to which something happens first.
class Tied : public testing::TestWithParam<std::uint32_t> {
 protected:
  [[nodiscard]] double tokens_spent() { return 10 - world.metrics().hedge->tokens; }

  World world{{.endpoints = {"a", "b"}, .timeout = 1s, .hedge = {.tied = true}}};
  Driver read{world, an_async_read};
  const std::uint32_t one = GetParam();
  const std::uint32_t other = 3 - one;
};

INSTANTIATE_TEST_SUITE_P(EitherCopy, Tied, testing::Values(1U, 2U));

TEST_P(Tied, BothStartAtOnceAndNameEachOther) {
  ASSERT_EQ(read.latest(), 2U);
  EXPECT_EQ(read.attempts[0].role, AttemptPlan::Role::tie_leader);
  EXPECT_EQ(read.attempts[1].role, AttemptPlan::Role::tie_follower);
  EXPECT_EQ(read.call.tie(one - 1).id, read.call.tie(other - 1).id);
  EXPECT_EQ(read.call.tie(one - 1).twin_endpoint, 1 - read.attempts[one - 1].endpoint);
  EXPECT_NE(Driver(world, an_async_read).call.tie(0).id, read.call.tie(0).id);
  EXPECT_EQ(Driver(world, {.safety = Safety::idempotent, .may_overlap = true}).latest(), 1U);
}

TEST_P(Tied, ALostTieCostsNothing) {
  read.end(Outcome::tie_lost(), one);
  EXPECT_EQ(world.metrics().bulkhead->in_use, 1U);
  read.end(Outcome::success(), other);
  EXPECT_EQ(read.answer(), Reason::ok);
  EXPECT_EQ(tokens_spent(), 0);
  EXPECT_EQ(world.metrics().counts.ties_broken, 1U);
  for (const EndpointStatus& each : world.metrics().endpoints) EXPECT_EQ(each.failures + each.in_flight, 0U);
}

TEST_P(Tied, ACopyThatMayHaveRunTooCostsAToken) {
  read.end(Outcome::success(), one);
  EXPECT_TRUE(read.attempts[other - 1].cancelled);
  EXPECT_EQ(tokens_spent(), 1);
}

TEST_P(Tied, SoDoesOneThatRanAndFailed) {
  read.end(Outcome::failure(), one);
  read.end(Outcome::success(), other);
  EXPECT_EQ(read.answer(), Reason::ok);
  EXPECT_EQ(tokens_spent(), 1);
}

TEST_P(Tied, ACopyThatCouldNotConnectCostsNothing) {
  read.end(Outcome::never_sent(), one);
  read.end(Outcome::success(), other);
  EXPECT_EQ(tokens_spent(), 0);
}

TEST_P(Tied, ACopyThatIsStillConnectingCostsNothing) {
  read.call.connecting(one);
  read.end(Outcome::success(), other);
  EXPECT_EQ(tokens_spent(), 0);
}

TEST_P(Tied, TheWinnersFailureIsTheAnswerEvenIfItComesFirst) {
  read.end(Outcome::failure(), one);
  EXPECT_EQ(read.answers, 0);
  read.end(Outcome::tie_lost(), other);
  EXPECT_EQ(read.answer(), Reason::failed);
  EXPECT_EQ(read.call.ending().decided_by, one);
  EXPECT_EQ(world.evidence().failed, 1U);
  EXPECT_EQ(tokens_spent(), 0);
}

TEST_P(Tied, TheWinnersTransientFailureIsRetriedAlone) {
  read.end(Outcome::tie_lost(), one);
  read.end(Outcome::transient_failure(), other);
  read.wake();
  EXPECT_EQ(read.attempts.at(2).role, AttemptPlan::Role::alone);
  EXPECT_EQ(read.always(Outcome::success()), 3U);
  EXPECT_EQ(tokens_spent(), 0);
}

TEST_P(Tied, ACallSurvivesTwoCopiesThatBothClaimToHaveLost) {
  read.end(Outcome::tie_lost(), one);
  read.end(Outcome::tie_lost(), other);
  EXPECT_EQ(read.always(Outcome::success()), 3U);
  EXPECT_EQ(read.answer(), Reason::ok);
  EXPECT_EQ(world.metrics().counts.ties_broken, 1U);
}

TEST_P(Tied, TheWinnerCanTimeOut) {
  read.end(Outcome::tie_lost(), one);
  read.wake();
  EXPECT_EQ(read.answer(), Reason::timeout);
  EXPECT_TRUE(read.attempts[other - 1].cancelled && !read.attempts[one - 1].cancelled);
  EXPECT_EQ(tokens_spent(), 0);
}

TEST_P(Tied, BothTimingOutIsOneFailure) {
  read.wake();
  read.end(Outcome::tie_lost(), one);
  EXPECT_EQ(read.answer(), Reason::timeout);
  EXPECT_TRUE(read.attempts[0].cancelled && read.attempts[1].cancelled);
  EXPECT_EQ(world.evidence().failed, 1U);
  EXPECT_EQ(tokens_spent(), 1);
}

TEST_P(Tied, ACallerWhoLeavesCancelsWhatIsLeft) {
  read.end(Outcome::tie_lost(), one);
  read.cancel();
  EXPECT_EQ(read.answer(), Reason::cancelled);
  EXPECT_TRUE(read.attempts[other - 1].cancelled);
  EXPECT_EQ(world.evidence().calls, 0U);
}

TEST_P(Tied, EndpointsThatIgnoreTiesGetOnlyTheBudget) {
  read.end(Outcome::success(), one);
  for (int i = 1; i < 1000; ++i) Driver(world, an_async_read).end(Outcome::success(), 1);
  EXPECT_NEAR(static_cast<double>(world.metrics().counts.hedges), 10 + 100, 1);
}

}  // namespace
}  // namespace ballast::test
