#include <algorithm>
#include <utility>

#include <gtest/gtest.h>

#include "ballast/core/retry/backoff.hpp"
#include "ballast/core/retry/budget.hpp"
#include "support.hpp"

namespace ballast::test {
namespace {

TEST(Backoff, GrowsByItsMultiplierUpToTheCap) {
  Backoff backoff;
  Random random{1};
  for (const Duration wait : {50ms, 100ms, 200ms, 400ms, 800ms, 1000ms, 1000ms}) {
    EXPECT_EQ(backoff.next({.jitter = Jitter::none}, random), wait);
  }
}

TEST(Backoff, EachJitterFillsItsRangeAndKeepsToItFor10000Waits) {
  for (const auto& [jitter, floor] : {std::pair{Jitter::full, 0ms},
                                      {Jitter::equal, 500ms},
                                      {Jitter::decorrelated, 50ms},
                                      {Jitter::none, 1000ms}}) {
    Backoff backoff;
    Random random{1};
    Duration least = forever;
    Duration most{};
    for (int i = 0; i < 10'000; ++i) {
      const Duration wait = backoff.next({.jitter = jitter}, random);
      if (i >= 5) least = std::min(least, wait);
      most = std::max(most, wait);
    }
    EXPECT_TRUE(least >= floor && least < floor + 10ms) << least.count();
    EXPECT_TRUE(most > 990ms && most <= 1s) << most.count();
  }
}

int drain(Budget& budget, Instant now) {
  int tokens = 0;
  while (budget.withdraw(now)) ++tokens;
  return tokens;
}

void earn(Budget& budget, int calls, Instant now) {
  for (int i = 0; i < calls; ++i) budget.deposit(now);
}

TEST(Budget, StartsWithTenTokensAndEarnsItsShareOfEachCall) {
  Budget budget{0.1};
  EXPECT_EQ(drain(budget, t0), 10);
  earn(budget, 9, t0);
  EXPECT_EQ(drain(budget, t0 + 1h), 0);
  earn(budget, 1, t0 + 1h);
  EXPECT_EQ(drain(budget, t0 + 1h), 1);
}

TEST(Budget, SavesTenSecondsOfEarningsOrTenTokens) {
  Budget budget{0.1};
  for (int second = 0; second < 30; ++second) earn(budget, 100, t0 + (second * 1s));
  EXPECT_EQ(budget.balance(t0 + 29s), 100);
  EXPECT_EQ(budget.balance(t0 + 34s), 50);
  EXPECT_EQ(budget.balance(t0 + 1h), 10);
}

TEST(Budget, IsOneForAllThreads) {
  Budget budget{0.1};
  on_threads(20, [&] { earn(budget, 100, t0); });
  std::atomic<int> tokens{0};
  on_threads(20, [&] { tokens += drain(budget, t0); });
  EXPECT_EQ(tokens, 200);
}

}  // namespace
}  // namespace ballast::test
