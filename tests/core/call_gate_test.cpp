#include <gtest/gtest.h>

#include "driver.hpp"

namespace ballast::test {
namespace {

struct GatedCall {
  explicit GatedCall(World& world, const CallTerms& terms = a_write)
      : call{world.pipeline, terms, bell, world.now, 1} {
    call.use_gate();
    first = call.next(world.now).kind;
  }

  Bell bell;
  Call call;
  Action::Kind first;
};

TEST(Gate, IsReachedOnlyThroughTheStagesAndHoldsAPermit) {
  World world{{.bulkhead = {.limit = 1}}};
  const GatedCall admitted{world};
  EXPECT_EQ(admitted.first, Action::Kind::wait);
  EXPECT_TRUE(admitted.call.is_at_gate());
  const GatedCall refused{world};
  EXPECT_FALSE(refused.call.is_at_gate());
  EXPECT_EQ(refused.call.ending().reason, Reason::bulkhead_full);
}

TEST(Gate, EndsACallWithNoAttemptEvidenceOrFallbackWhenItShuts) {
  World world;
  GatedCall gated{world, a_read};
  gated.call.shut_gate(world.now);
  EXPECT_EQ(gated.call.next(world.now).kind, Action::Kind::finish);
  EXPECT_EQ(gated.call.ending().attempts, 0U);
  EXPECT_EQ(world.evidence().calls, 0U);
  EXPECT_FALSE(may_fall_back(gated.call.ending(), Safety::read_only, Substitute::answer));
}

TEST(Gate, IsWaitedForOnlyUntilTheDeadline) {
  World world{{.timeout = 1s}};
  GatedCall gated{world};
  EXPECT_EQ(gated.call.next_wake(), t0 + 1s);
  EXPECT_EQ(gated.call.next(t0 + 1s).kind, Action::Kind::finish);
  EXPECT_EQ(gated.call.ending().executed, Executed::no);
}

TEST(Gate, CanLetACallRunPastEveryTimeout) {
  World world{{.timeout = 1s, .retry = {.attempt_timeout = 100ms}}};
  GatedCall gated{world, {.deadline = t0 + 500ms}};
  gated.call.open_gate(t0 + 60s);
  EXPECT_EQ(gated.call.next(t0).kind, Action::Kind::start_attempt);
  EXPECT_EQ(gated.call.plan(0).deadline, t0 + 60s);
  EXPECT_EQ(gated.call.next_wake(), t0 + 60s);
}

TEST(KeyInProgress, IsWaitedOutUntilTheDeadlineWithoutSpendingRetries) {
  World world;
  EXPECT_GT(Driver(world, {.safety = Safety::idempotent}).always(Outcome::in_progress()), 10U);
  EXPECT_LT(world.now, t0 + 10s);
  EXPECT_EQ(world.metrics().retry_tokens, 10);
  EXPECT_EQ(world.evidence().failed, 0U);
  EXPECT_EQ(Driver(world, a_write).always(Outcome::in_progress()), 1U);
}

}  // namespace
}  // namespace ballast::test
