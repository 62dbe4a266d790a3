#include "ballast/core/breaker/breaker.hpp"

#include <atomic>
#include <mutex>
#include <vector>

#include <gtest/gtest.h>

#include "support.hpp"

namespace ballast::test {
namespace {

constexpr Breaker::Evidence good{};
constexpr Breaker::Evidence bad{.failed = true};
constexpr Breaker::Evidence slow{.slow = true};

/// Reports that many calls, and returns the state that they leave.
BreakerState feed(Breaker& breaker, int calls, Breaker::Evidence evidence, Instant now = t0) {
  for (int i = 0; i < calls; ++i) breaker.admit(now).report(evidence, now);
  return breaker.status(now).state;
}

TEST(Breaker, OpensOnlyOnceItHasSeenEnoughCalls) {
  Breaker breaker{{}};
  EXPECT_EQ(feed(breaker, 19, bad), BreakerState::closed);
  EXPECT_EQ(feed(breaker, 1, good), BreakerState::open);
  EXPECT_FALSE(breaker.admit(t0 + 9s));
  EXPECT_EQ(breaker.retry_after(t0 + 9s), 1s);
}

TEST(Breaker, OpensExactlyAtTheFailureRate) {
  Breaker breaker{{}};
  feed(breaker, 50, good);
  EXPECT_EQ(feed(breaker, 49, bad), BreakerState::closed);
  EXPECT_EQ(feed(breaker, 1, bad), BreakerState::open);
}

TEST(Breaker, OpensExactlyAtTheSlowRate) {
  Breaker breaker{{}};
  feed(breaker, 40, good);
  EXPECT_EQ(feed(breaker, 59, slow), BreakerState::closed);
  EXPECT_EQ(feed(breaker, 1, slow), BreakerState::open);
}

TEST(Breaker, ACountWindowHoldsTheLastCallsHoweverOld) {
  Breaker breaker{{.min_calls = 10, .window = 10}};
  feed(breaker, 1000, good);
  feed(breaker, 4, bad);
  feed(breaker, 10, good);
  EXPECT_EQ(feed(breaker, 4, bad), BreakerState::closed);
  EXPECT_EQ(feed(breaker, 1, bad, t0 + 24h), BreakerState::open);
}

TEST(Breaker, ATimeWindowForgetsOldSuccesses) {
  Breaker breaker{{}};
  feed(breaker, 1000, good);
  EXPECT_EQ(feed(breaker, 19, bad, t0 + 12s), BreakerState::closed);
  EXPECT_EQ(feed(breaker, 1, bad, t0 + 12s), BreakerState::open);
}

TEST(Breaker, ATimeWindowStretchesBackUpToFiveMinutes) {
  for (const auto& [gap, state] : {std::pair{15s, BreakerState::open}, {20s, BreakerState::closed}}) {
    Breaker breaker{{}};
    for (int i = 0; i < 19; ++i) feed(breaker, 1, bad, t0 + (i * gap));
    EXPECT_EQ(feed(breaker, 1, bad, t0 + (19 * gap)), state);
  }
}

TEST(Breaker, NeverOpensWhenSwitchedOff) {
  Breaker breaker{off};
  EXPECT_EQ(feed(breaker, 100, bad), BreakerState::closed);
}

TEST(Breaker, StaysAsItWasForcedUntilThatIsLifted) {
  Breaker breaker{{}};
  breaker.force(Force::open, t0);
  EXPECT_FALSE(breaker.admit(t0 + 1h));
  breaker.force(Force::closed, t0 + 1h);
  EXPECT_EQ(feed(breaker, 100, bad, t0 + 1h), BreakerState::forced_closed);
  breaker.force(Force::none, t0 + 1h);
  EXPECT_EQ(feed(breaker, 19, bad, t0 + 1h), BreakerState::closed);
}

struct OpenBreaker : testing::Test {
  OpenBreaker() { feed(breaker, 20, bad); }

  std::vector<BreakerState> changes;
  Breaker breaker{{.probes = 2}, 10s, [this](BreakerState state) { changes.push_back(state); }};
  Breaker::Permit straggler = breaker.admit(t0);
  Instant probing = t0 + 10s;
};

TEST_F(OpenBreaker, ClosesWhenEveryProbeSucceedsAndStartsAfresh) {
  EXPECT_EQ(feed(breaker, 1, good, probing), BreakerState::half_open);
  EXPECT_EQ(feed(breaker, 1, good, probing), BreakerState::closed);
  EXPECT_EQ(breaker.status(probing).results.calls, 0U);
  EXPECT_TRUE(changes == (std::vector{BreakerState::open, BreakerState::half_open, BreakerState::closed}));
}

TEST_F(OpenBreaker, OpensAgainAtOneFailedProbe) {
  EXPECT_EQ(feed(breaker, 1, bad, probing), BreakerState::open);
  EXPECT_EQ(breaker.retry_after(probing), 10s);
}

TEST_F(OpenBreaker, OpensAgainWhenItsProbesAreSlow) {
  EXPECT_EQ(feed(breaker, 2, slow, probing), BreakerState::open);
}

TEST_F(OpenBreaker, IsUnmovedByACallAdmittedBeforeItOpened) {
  straggler.report(bad, t0 + 5s);
  EXPECT_EQ(breaker.retry_after(t0 + 5s), 5s);
  EXPECT_EQ(breaker.status(t0 + 5s).times_opened, 1U);
}

TEST_F(OpenBreaker, FreesTheSlotOfAProbeThatShowedNothing) {
  for (int i = 0; i < 10; ++i) EXPECT_TRUE(breaker.admit(probing).is_probe());
}

TEST_F(OpenBreaker, ReplacesProbesThatNeverReturnAndIgnoresTheirResults) {
  Breaker::Permit first = breaker.admit(probing);
  const Breaker::Permit second = breaker.admit(probing);
  EXPECT_FALSE(breaker.admit(probing + 14s));
  EXPECT_TRUE(breaker.admit(probing + 15s));
  first.report(bad, probing + 15s);
  EXPECT_EQ(feed(breaker, 2, good, probing + 15s), BreakerState::closed);
}

TEST_F(OpenBreaker, LetsExactlyItsProbesThroughACrowd) {
  std::mutex mutex;
  std::vector<Breaker::Permit> passed;
  on_threads(64, [&] {
    Breaker::Permit permit = breaker.admit(probing);
    const std::scoped_lock lock{mutex};
    if (permit) passed.push_back(std::move(permit));
  });
  EXPECT_EQ(passed.size(), 2U);
}

}  // namespace
}  // namespace ballast::test
