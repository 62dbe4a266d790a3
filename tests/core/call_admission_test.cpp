#include <optional>

#include <gtest/gtest.h>

#include "driver.hpp"

namespace ballast::test {
namespace {

TEST(Admission, AsksTheRateLimitThenTheBreakerThenTheBulkhead) {
  World world{{.rate_limit = {.rate = per_second(3)}, .bulkhead = {.limit = 1}}};
  const Driver holder{world};
  EXPECT_EQ(Driver{world}.answer(), Reason::bulkhead_full);
  world.pipeline.breaker().force(Force::open, world.now);
  EXPECT_EQ(Driver{world}.answer(), Reason::breaker_open);
  const Driver limited{world};
  EXPECT_EQ(limited.answer(), Reason::rate_limited);
  EXPECT_GT(limited.call.ending().retry_after, 333ms);
  EXPECT_EQ(limited.call.ending().executed, Executed::no);
}

TEST(Admission, ACallThatArrivesTooLateSpendsNothing) {
  World world{{.rate_limit = {.rate = per_second(1)}}};
  EXPECT_EQ(Driver(world, {.deadline = t0}).answer(), Reason::timeout);
  EXPECT_EQ(Driver{world}.latest(), 1U);
}

TEST(Admission, PacesACallOnlyIfItsTurnComesBeforeItsDeadline) {
  World world{{.rate_limit = {.rate = per_second(10), .algorithm = RateAlgorithm::leaky_bucket}}};
  const Driver first{world};
  EXPECT_EQ(Driver(world, {.deadline = t0 + 100ms}).answer(), Reason::rate_limited);
  Driver paced{world};
  paced.wake();
  EXPECT_EQ(paced.attempts.at(0).began, t0 + 100ms);
}

struct Queue : testing::Test {
  World world{{.breaker = {.min_calls = 1, .probes = 2}, .bulkhead = {.limit = 1, .max_wait = 2s}}};
  std::optional<Driver> holder{std::in_place, world};
};

TEST_F(Queue, WaitingSpendsTheDeadline) {
  Driver queued{world};
  queued.pass(1s);
  holder.reset();
  ASSERT_TRUE(queued.bell.rung);
  queued.obey();
  EXPECT_EQ(queued.attempts.at(0).deadline, t0 + 10s);
}

TEST_F(Queue, IsLeftAtTheLongestWaitAtTheDeadlineOrWithTheCaller) {
  Driver patient{world};
  Driver hurried{world, {.deadline = t0 + 1s}};
  Driver leaving{world};
  leaving.cancel();
  hurried.wake();
  patient.wake();
  EXPECT_EQ(leaving.answer(), Reason::cancelled);
  EXPECT_EQ(hurried.answer(), Reason::timeout);
  EXPECT_EQ(patient.answer(), Reason::bulkhead_full);
  EXPECT_EQ(world.metrics().bulkhead.value().waiting, 0U);
  EXPECT_EQ(world.evidence().calls, 0U);
}

TEST_F(Queue, LeadsToARefusalIfTheBreakerOpenedMeanwhile) {
  Driver queued{world};
  holder->end(Outcome::failure());
  holder.reset();
  queued.obey();
  EXPECT_EQ(queued.answer(), Reason::breaker_open);
  EXPECT_EQ(queued.call.ending().retry_after, 10s);
}

TEST_F(Queue, StopsEvenAProbeIfTheBreakerOpenedAgain) {
  holder->end(Outcome::failure());
  world.now += 10s;
  holder.emplace(world);
  Driver probe{world};
  holder->end(Outcome::failure());
  holder.reset();
  probe.obey();
  EXPECT_EQ(probe.answer(), Reason::breaker_open);
}

TEST_F(Queue, AProbeThatTheBulkheadRefusesFreesItsSlot) {
  holder->end(Outcome::failure());
  world.now += 10s;
  for (int i = 0; i < 3; ++i) {
    Driver probe{world};
    probe.wake();
    EXPECT_EQ(probe.answer(), Reason::bulkhead_full);
  }
}

}  // namespace
}  // namespace ballast::test
