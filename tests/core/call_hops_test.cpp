#include <deque>
#include <vector>

#include <gtest/gtest.h>

#include "driver.hpp"

namespace ballast::test {
namespace {

/// Services that each call the next, down to a dead one.
struct Chain {
  explicit Chain(const std::vector<std::uint32_t>& attempts, std::optional<double> budget = {})
      : seen(attempts.size()) {
    for (const std::uint32_t each : attempts)
      hops.emplace_back(PolicySettings{.breaker = off, .retry = {.attempts = each, .budget = budget}});
  }

  void call(const CallTerms& terms, std::size_t depth = 0) {
    if (depth == hops.size()) return;
    Driver driver{hops[depth], terms};
    while (driver.answers == 0) {
      ++seen[depth];
      call({.safety = Safety::read_only, .retries = driver.attempts.back().retries_lent}, depth + 1);
      driver.end(Outcome::transient_failure(1ms));
      if (driver.answers == 0) driver.wake();
    }
  }

  std::deque<World> hops;
  std::vector<std::uint32_t> seen;  // the attempts at each call site
};

TEST(Allowance, NoCallSiteOfAnyChainSeesMoreThanTheFirstHopAllows) {
  Random random{1};
  for (int round = 0; round < 200; ++round) {
    std::vector<std::uint32_t> attempts(1 + random.below(5));
    for (std::uint32_t& each : attempts) each = 1 + random.below(5);
    const bool write = random.below(3) == 0;
    Chain chain{attempts};
    chain.call(write ? a_write : a_read);
    const std::uint32_t allowance = write || attempts[0] == 1 ? 2 : attempts[0] - 1;
    EXPECT_LE(std::ranges::max(chain.seen), 1 + allowance);
  }
}

TEST(Allowance, AHopThatCannotRetryLeavesTwoToThoseBelow) {
  Chain chain{{3, 2, 3}};
  chain.call(a_write);
  EXPECT_EQ(chain.seen, (std::vector<std::uint32_t>{1, 2, 3}));
}

TEST(Allowance, AStormAddsOnlyTheFirstHopsBudget) {
  Chain chain{{3, 3, 3}, 0.1};
  for (int i = 0; i < 1000; ++i) chain.call(a_read);
  EXPECT_NEAR(chain.seen.back(), 1110, 1);
}

TEST(Allowance, AForgedFigureAddsNothing) {
  for (const std::uint32_t attempts : {1U, 2U, 3U, 5U}) {
    Chain honest{{attempts, 9}};
    honest.call(a_read);
    Chain forged{{attempts, 9}};
    forged.call({.safety = Safety::read_only, .retries = 255, .trusts_retries = false});
    EXPECT_EQ(forged.seen, honest.seen);
  }
  Chain trusted{{1, 9}};
  trusted.call({.safety = Safety::read_only, .retries = 255});
  EXPECT_EQ(trusted.seen.back(), 3U);
}

TEST(Allowance, AnAttemptThatNeverLeftSpendsNoneAndLendsAgain) {
  World world;
  EXPECT_EQ(Driver(world, {.safety = Safety::read_only, .retries = 0}).always(Outcome::never_sent()), 3U);
  Driver write{world, a_write};
  write.always(Outcome::never_sent());
  EXPECT_EQ(write.attempts.at(2).retries_lent, 2);
}

TEST(Allowance, AWriteThatWasTurnedAwayUnexecutedIsRetriedOutOfWhatItLends) {
  World world;
  const Outcome turned_away{.reason = Reason::overloaded, .transient = true, .executed = Executed::no};
  Driver write{world, a_write};
  EXPECT_EQ(write.always(turned_away), 3U);
  EXPECT_EQ(write.attempts.at(1).retries_lent, 1);
  EXPECT_EQ(Driver(world, {.retries = 0}).always(turned_away), 1U);
  EXPECT_EQ(world.not_retried(NoRetry::allowance), 1U);
}

TEST(Reserve, ComesOffTheCallersDeadlineUpToHalfOfIt) {
  World world{{.timeout = 1s, .reserve = 100ms}};
  EXPECT_EQ(Driver(world, {.deadline = t0 + 500ms}).call.deadline(), t0 + 400ms);
  EXPECT_EQ(Driver(world, {.deadline = t0 + 60ms}).call.deadline(), t0 + 30ms);
  EXPECT_EQ(Driver(world, {.deadline = t0 + 1h}).call.deadline(), t0 + 1s);
  EXPECT_EQ(Driver{world}.call.deadline(), t0 + 1s);
  const Driver late{world, {.deadline = t0 - 1s}};
  EXPECT_TRUE(late.answer() == Reason::timeout && late.latest() == 0);
}

TEST(RelayedDeadline, PausesWithOurOwn) {
  World world;
  Driver upload{world, {.deadline_pauses = true, .deadline = t0 + 100ms}};
  upload.pass(40ms);
  upload.call.pause(world.now);
  upload.pass(1min);
  upload.call.resume(world.now);
  upload.wake();
  EXPECT_EQ(upload.answer(), Reason::timeout);
  EXPECT_EQ(world.now, t0 + 1min + 100ms);
  EXPECT_EQ(world.evidence().calls, 0U);
}

TEST(HurriedCallers, CannotOpenABreakerOrEjectAnEndpoint) {
  World world{{.endpoints = {"a", "b"}, .breaker = {.min_calls = 1}, .retry = off}};
  // How a hop below reports running out of the time that it was told, and when.
  const auto reports = {std::pair{Outcome::timed_out(), 0ms},
                        {Outcome::timed_out(), 15ms},
                        {Outcome::transient_failure(), 18ms},
                        {Outcome::connection_lost(), 19ms},
                        {Outcome::success(), 20ms}};
  for (int i = 0; i < 20; ++i) {
    for (const auto& [outcome, delay] : reports) {
      Driver read{world, {.safety = Safety::read_only, .deadline = world.now + 20ms}};
      read.pass(delay);
      read.end(outcome);
    }
  }
  EXPECT_EQ(world.evidence().calls, 0U);
  for (const EndpointStatus& endpoint : world.metrics().endpoints) EXPECT_EQ(endpoint.failures, 0U);
}

TEST(HurriedCallers, StillShowRealFailures) {
  World world{{.endpoints = {"a"}, .retry = {.attempts = 1, .attempt_timeout = 300ms}}};
  const auto read = [&](Duration given) {
    return Driver{world, {.safety = Safety::read_only, .deadline = world.now + given}};
  };
  read(20ms).end(Outcome::failure());
  read(20ms).end(Outcome::never_sent());
  read(20ms).end(Outcome::connection_lost());
  read(800ms).wake();
  EXPECT_EQ(world.evidence().failed, 4U);
  EXPECT_EQ(world.metrics().endpoints.at(0).failures, 4U);
}

}  // namespace
}  // namespace ballast::test
