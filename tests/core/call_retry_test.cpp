
#include <gtest/gtest.h>

#include "driver.hpp"

namespace ballast::test {
namespace {

constexpr Outcome unavailable = Outcome::transient_failure();
constexpr Outcome closed_when_reused{
    .reason = Reason::connection_lost, .transient = true, .stale_connection = true};

TEST(SendingAgain, StopsAtTheAttemptsWithTheLastReply) {
  World world;
  Driver put{world, a_put};
  EXPECT_EQ(put.always(unavailable), 3U);
  EXPECT_EQ(put.call.ending().decided_by, 3U);
  EXPECT_TRUE(!put.attempts[0].fresh_connection && put.attempts[1].fresh_connection);
  EXPECT_EQ(world.not_retried(NoRetry::attempts), 1U);
}

TEST(SendingAgain, NeverRepeatsAWriteThatWasPerhapsExecuted) {
  World world{{.endpoints = {"a", "b"}}};
  for (const Outcome& outcome : {unavailable, closed_when_reused, Outcome::overloaded(), Outcome::timed_out(),
                                 Outcome::connection_lost()}) {
    EXPECT_EQ(Driver(world, a_write).always(outcome), 1U);
  }
  EXPECT_EQ(world.not_retried(NoRetry::unsafe), 5U);
}

TEST(SendingAgain, IsNotForPermanentFailuresOrTheCallersFaults) {
  World world;
  EXPECT_EQ(Driver{world}.always(Outcome::failure()), 1U);
  EXPECT_EQ(Driver{world}.always(Outcome::caller_fault()), 1U);
}

TEST(SendingAgain, MovesAnUnsentWriteThroughEveryEndpointAtOnceEvenWithRetryOff) {
  World world{{.endpoints = {"a", "b", "c", "d"}, .retry = off}};
  Driver write{world, a_write};
  EXPECT_EQ(write.always(Outcome::never_sent()), 4U);
  EXPECT_EQ(write.call.ending().executed, Executed::no);
  EXPECT_EQ(world.now, t0);
  for (const EndpointStatus& endpoint : world.metrics().endpoints) EXPECT_EQ(endpoint.attempts, 1U);
}

TEST(SendingAgain, SpendsNoBudgetOnWhatWasNeverSent) {
  World world;
  EXPECT_EQ(Driver(world, a_write).always(Outcome::never_sent()), 3U);
  EXPECT_EQ(world.metrics().retry_tokens, 10);
}

TEST(SendingAgain, PerhapsExecutedSticks) {
  World world;
  Driver read{world};
  read.end(Outcome::connection_lost());
  read.always(Outcome::never_sent());
  EXPECT_EQ(read.call.ending().executed, Executed::maybe);
}

TEST(SendingAgain, ReplacesAClosedIdleConnectionOnceEvenWithRetryOff) {
  World world{{.endpoints = {"a", "b"}, .retry = off}};
  Driver put{world, a_put};
  put.end(closed_when_reused);
  EXPECT_TRUE(put.attempts.at(1).fresh_connection);
  put.end(Outcome::success());
  EXPECT_EQ(world.evidence().failed, 0U);
  for (const EndpointStatus& endpoint : world.metrics().endpoints) EXPECT_EQ(endpoint.failures, 0U);
  EXPECT_EQ(Driver{world}.always(closed_when_reused), 2U);
}

TEST(SendingAgain, PrefersAnEndpointNotYetTried) {
  World world{{.endpoints = {"a", "b", "c"}}};
  Driver{world}.always(unavailable);
  for (const EndpointStatus& endpoint : world.metrics().endpoints) EXPECT_EQ(endpoint.attempts, 1U);
}

TEST(SendingAgain, WaitsAsLongAsTheDependencyAsksOrPassesThatOn) {
  World world;
  Driver read{world};
  read.end(Outcome::overloaded(3s));
  read.wake();
  EXPECT_EQ(read.attempts.at(1).began, t0 + 3s);
  read.end(Outcome::overloaded(7s));
  EXPECT_EQ(read.answer(), Reason::overloaded);
  EXPECT_EQ(read.call.ending().retry_after, 7s);
}

TEST(SendingAgain, NeedsTimeForATypicalSuccess) {
  World world{{.retry = {.backoff = 0s}}};
  Driver usual{world};
  usual.pass(1s);
  usual.end(Outcome::success());
  EXPECT_EQ(Driver(world, {.safety = Safety::read_only, .deadline = world.now + 900ms}).always(unavailable),
            1U);
  EXPECT_EQ(Driver(world, {.safety = Safety::read_only, .deadline = world.now + 1100ms}).always(unavailable),
            3U);
}

TEST(SendingAgain, AddsOnlyTheBudgetToAnOutage) {
  World world{{.breaker = off, .retry = {.backoff = 0s}}};
  for (int i = 0; i < 1001; ++i) Driver{world}.always(unavailable);
  EXPECT_EQ(world.metrics().counts.retries, 10U + 100U);
}

TEST(SendingAgain, StopsIfTheBreakerOpensDuringTheBackoff) {
  World world;
  Driver read{world};
  read.end(unavailable);
  world.pipeline.breaker().force(Force::open, world.now);
  read.wake();
  EXPECT_EQ(read.answer(), Reason::failed);
  EXPECT_EQ(world.not_retried(NoRetry::breaker), 1U);
}

TEST(SendingAgain, StopsIfTheRequestCanNoLongerBeReproduced) {
  World world;
  Driver read{world};
  read.end(unavailable);
  read.call.forbid_resending();
  read.wake();
  EXPECT_EQ(read.answer(), Reason::failed);
  EXPECT_EQ(read.latest(), 1U);
}

}  // namespace
}  // namespace ballast::test
