#include <latch>

#include <gtest/gtest.h>

#include "ballast/core/stats/latency.hpp"
#include "ballast/core/stats/meter.hpp"
#include "support.hpp"

namespace ballast::test {
namespace {

struct Latencies : testing::Test {
  void record(int count, Duration latency, Duration gap = 1ms) {
    for (int i = 0; i < count; ++i) tracker.record(latency, now += gap, random);
  }

  LatencyTracker tracker;
  Random random{1};
  Instant now = t0;
};

TEST_F(Latencies, GiveAMedianAtOnceAndAP99AfterTwentySamples) {
  EXPECT_EQ(tracker.typical(), 0s);
  record(19, 100ms);
  EXPECT_NEAR(in_seconds(tracker.typical()), 0.1, 0.01);
  EXPECT_FALSE(tracker.p99());
  record(1, 1s);
  EXPECT_NEAR(in_seconds(tracker.p99().value()), 1, 0.1);
}

TEST_F(Latencies, FollowAChangeUnderHeavyTraffic) {
  record(50'000, 1ms, 100us);
  record(50'000, 100ms, 100us);
  EXPECT_NEAR(in_seconds(tracker.typical()), 0.1, 0.01);
}

TEST_F(Latencies, FollowAChangeUnderLightTraffic) {
  record(500, 100ms, 1s);
  record(100, 1ms, 1s);
  EXPECT_NEAR(in_seconds(tracker.typical()), 0.001, 0.0001);
}

TEST_F(Latencies, MayBeZeroOrEndless) {
  record(20, 0s);
  record(1, forever);
  EXPECT_LT(tracker.typical(), 2us);
}

TEST(Meter, PutsALatencyInTheFirstBucketThatHoldsIt) {
  Meter meter;
  for (const Duration latency : {100us, 101us, 99'000'000us}) meter.count_call(Reason::ok, 1, latency);
  meter.count_call(Reason::breaker_open, 0, 0s);
  const Counts counts = meter.read();
  EXPECT_TRUE(counts.latency[0] == 1 && counts.latency[1] == 1 && counts.latency.back() == 1);
  EXPECT_EQ(counts.total_calls(), 4U);
}

TEST(Meter, CountsExactlyWithMoreThreadsThanLanesAndAfterTheyExit) {
  constexpr std::size_t threads = 40;
  Meter meter;
  Counter counter;
  for (std::size_t wave = 1; wave <= 2; ++wave) {
    std::latch all_have_lanes{threads};
    on_threads(threads, [&] {
      counter.increment();
      all_have_lanes.arrive_and_wait();
      for (int i = 0; i < 2000; ++i) meter.count_call(Reason::ok, 1, 1ms);
    });
    EXPECT_EQ(counter.take(), threads);
    EXPECT_EQ(meter.read().ended(Reason::ok), wave * threads * 2000);
  }
}

}  // namespace
}  // namespace ballast::test
