#include <iomanip>
#include <iostream>

#include <gtest/gtest.h>

#include "adaptive_scenarios.hpp"
#include "driver.hpp"

namespace ballast::test {
namespace {

constexpr std::uint64_t loop_seed = 1001;

/// Each scenario is run with one of the two kinds of bulkhead, in turn; the disabled test runs both.
TEST(AdaptiveLimit, ComesCloseToTheBestFixedLimitUnderOverload) {
  Duration max_wait{};
  for (const Scenario& scenario : overloads()) {
    max_wait = 50ms - max_wait;
    const Score score = Loop{scenario, {.limit = adaptive, .max_wait = max_wait}, loop_seed}.run();
    const Benchmark best = best_fixed(scenario, max_wait, loop_seed);
    EXPECT_GE(score.goodput() / best.goodput, scenario.least_goodput) << scenario.name;
    EXPECT_LE(score.latency() / best.latency, scenario.most_latency) << scenario.name;
    EXPECT_LE(score.pushed_back / score.calls, 0.2) << scenario.name;
  }
}

TEST(AdaptiveLimit, RefusesNextToNothingOfAHealthyDependency) {
  for (const Scenario& scenario : healthy_loads()) {
    const Score score = Loop{scenario, {.limit = adaptive}, loop_seed}.run();
    EXPECT_LE(score.refused / score.calls, 0.001) << scenario.name;
  }
}

TEST(AdaptiveLimit, DISABLED_PrintsTheTableOfTheManual) {
  constexpr int seeds = 10;
  std::cout << std::fixed;
  for (const Scenario& scenario : overloads()) {
    std::cout << "| " << scenario.name;
    for (const Duration max_wait : {0ms, 50ms}) {
      double goodput = 0;
      double worst = 1;
      double latency = 0;
      for (std::uint64_t seed = loop_seed; seed < loop_seed + seeds; ++seed) {
        const Score score = Loop{scenario, {.limit = adaptive, .max_wait = max_wait}, seed}.run();
        const Benchmark best = best_fixed(scenario, max_wait, seed);
        goodput += score.goodput() / best.goodput / seeds;
        worst = std::min(worst, score.goodput() / best.goodput);
        latency += score.latency() / best.latency / seeds;
      }
      std::cout << std::setprecision(0) << " | " << 100 * goodput << "% (" << 100 * worst << "%) | "
                << std::setprecision(1) << latency << "×";
    }
    std::cout << " |\n";
  }
  for (const Scenario& scenario : healthy_loads()) {
    double refused = 0;
    double calls = 0;
    for (std::uint64_t seed = loop_seed; seed < loop_seed + seeds; ++seed) {
      const Score score = Loop{scenario, {.limit = adaptive}, seed}.run();
      refused += score.refused;
      calls += score.calls;
    }
    std::cout << std::setprecision(0) << "| " << scenario.name << " | " << refused << " of " << calls
              << " |\n";
  }
}

struct Learning : testing::Test {
  /// Makes calls one after another, and returns the limit that they leave.
  std::uint32_t after_calls(int count, Duration each, const Outcome& outcome, Duration patience = forever) {
    for (int i = 0; i < count; ++i) {
      Driver driver{world, {.deadline = after(world.now, patience)}};
      driver.pass(each);
      driver.end(outcome);
    }
    return world.metrics().bulkhead.value().limit;
  }

  World world{{.breaker = off, .bulkhead = {.limit = adaptive}, .timeout = 1s, .retry = off}};
};

TEST_F(Learning, FallsWhenEveryCallTimesOutAndOpensForTheFirstBurstAfterwards) {
  EXPECT_EQ(after_calls(20, 1s, Outcome::timed_out()), 1U);
  world.now += 3s;
  std::deque<Driver> burst;
  for (int i = 0; i < 50; ++i) EXPECT_EQ(burst.emplace_back(world).latest(), 1U);
}

TEST_F(Learning, FallsWhenAskedForLessLoad) { EXPECT_LE(after_calls(40, 10ms, Outcome::overloaded()), 2U); }

TEST_F(Learning, IgnoresCallersInAHurryAndQuickErrors) {
  after_calls(20, 40ms, Outcome::success());
  EXPECT_EQ(after_calls(100, 30ms, Outcome::timed_out(), 30ms), AdaptiveLimit::wide_open);
  EXPECT_EQ(after_calls(100, 5ms, Outcome::failure()), AdaptiveLimit::wide_open);
}

}  // namespace
}  // namespace ballast::test
