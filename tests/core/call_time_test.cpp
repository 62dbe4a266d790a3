
#include <gtest/gtest.h>

#include "driver.hpp"

namespace ballast::test {
namespace {

TEST(Timeout, CancelsTheAttemptAndKeepsThePermitUntilTheWorkHasEnded) {
  World world;
  Driver write{world, a_write};
  write.wake();
  EXPECT_EQ(world.now, t0 + 10s);
  EXPECT_TRUE(write.attempts.at(0).cancelled);
  write.end(Outcome::success());
  EXPECT_EQ(write.answer(), Reason::timeout);
  EXPECT_EQ(write.call.ending().executed, Executed::maybe);
  EXPECT_EQ(world.evidence().failed, 1U);
  EXPECT_EQ(world.metrics().bulkhead.value().in_use, 1U);
}

TEST(Timeout, ACallerCanOnlyShortenIt) {
  World world;
  EXPECT_EQ(Driver(world, {.deadline = t0 + 1s}).call.deadline(), t0 + 1s);
  EXPECT_EQ(Driver(world, {.deadline = t0 + 1h}).call.deadline(), t0 + 10s);
}

TEST(Timeout, AnAttemptThatTimesOutIsRetriedAndItsLateResultIgnored) {
  World world{{.retry = {.attempt_timeout = 200ms, .jitter = Jitter::none}}};
  Driver read{world};
  read.pass(300ms);
  EXPECT_EQ(read.attempts.at(1).began, t0 + 250ms);
  read.end(Outcome::success(), 1);
  EXPECT_EQ(read.answers, 0);
}

TEST(Timeout, TheAttemptTimeoutIsOffWithTheRetryStage) {
  World world{{.retry = {.attempt_timeout = 200ms, .enabled = false}}};
  EXPECT_EQ(Driver{world}.attempts.at(0).deadline, t0 + 10s);
}

TEST(ConnectTimeout, IsAtMostAThirdOfTheTimeLeftAndMeansNeverSent) {
  World world{{.endpoints = {"a", "b"}, .timeout = 900ms}};
  Driver write{world, a_write};
  write.call.connecting(1);
  write.wake();
  EXPECT_EQ(write.attempts.at(1).began, t0 + 300ms);
  write.call.connecting(2);
  write.call.sent(2);
  write.wake();
  EXPECT_EQ(world.now, t0 + 900ms);
}

TEST(Pause, StopsTheTimeoutAndTheSlowCallClock) {
  World world;
  Driver write{world, a_write};
  write.pass(1s);
  write.call.pause(world.now);
  write.pass(1min);
  write.call.resume(world.now);
  EXPECT_EQ(write.call.next_wake(), world.now + 9s);
  write.end(Outcome::success());
  EXPECT_TRUE(world.evidence().calls == 1 && world.evidence().slow == 0);
}

TEST(Pause, DoesNotStopTheCallersDeadline) {
  World world;
  Driver write{world, {.deadline = t0 + 20s}};
  write.call.pause(world.now);
  write.wake();
  EXPECT_EQ(write.answer(), Reason::timeout);
  EXPECT_EQ(world.now, t0 + 20s);
  EXPECT_EQ(world.evidence().calls, 0U);
}

TEST(Pause, DoesNotStopTheConnectTimeoutOrABackoff) {
  World world{{.retry = {.jitter = Jitter::none}}};
  Driver write{world, a_write};
  write.call.connecting(1);
  for (int i = 0; i < 2; ++i) {
    write.call.pause(world.now);
    write.wake();
  }
  EXPECT_EQ(write.attempts.at(1).began, t0 + 1050ms);
}

TEST(Stream, OutlivesTheTimeoutAndTradesItsPermitWhileThereIsRoom) {
  World world{{.max_streams = 1}};
  Driver first{world};
  Driver second{world};
  for (Driver* stream : {&first, &second}) {
    stream->commit();
    stream->wake();
    EXPECT_EQ(stream->call.next_wake(), never);
    EXPECT_EQ(world.metrics().streams, 1U);
    EXPECT_EQ(world.metrics().bulkhead.value().in_use, 1U);
  }
  EXPECT_EQ(world.evidence().calls, 2U);
}

TEST(Cancelling, StopsTheAttemptOrTheBackoff) {
  World world;
  Driver running{world};
  running.cancel();
  EXPECT_TRUE(running.attempts.at(0).cancelled);
  Driver resting{world};
  resting.end(Outcome::transient_failure(1s));
  resting.cancel();
  EXPECT_EQ(resting.answer(), Reason::cancelled);
  EXPECT_EQ(resting.call.next_wake(), never);
}

}  // namespace
}  // namespace ballast::test
