#include <atomic>
#include <stdexcept>
#include <vector>

#include <gtest/gtest.h>

#include "ballast/core/random.hpp"
#include "ballast/core/rate_limit/rate_limiter.hpp"
#include "support.hpp"

namespace ballast::test {
namespace {

template <class Limiter>
int admitted(Limiter& limiter, int tries, Instant from, Duration gap = {}) {
  int count = 0;
  for (int i = 0; i < tries; ++i) count += limiter.acquire(from + (i * gap)).granted ? 1 : 0;
  return count;
}

TEST(TokenBucket, AdmitsItsBurstAndThenSaysWhenToReturn) {
  TokenBucket bucket{per_second(10), 3};
  EXPECT_EQ(admitted(bucket, 9, t0), 3);
  EXPECT_EQ(bucket.acquire(t0).wait, 100ms);
  EXPECT_EQ(admitted(bucket, 9, t0 + 100ms), 1);
  EXPECT_EQ(admitted(bucket, 9, t0 + 24h), 3);
}

TEST(TokenBucket, LosesNothingToFrequentPolling) {
  TokenBucket bucket{per_second(2), 5};
  EXPECT_EQ(admitted(bucket, 60'001, t0, 1ms), 5 + 120);
}

TEST(TokenBucket, IsExactAtVeryLowAndVeryHighRates) {
  TokenBucket hourly{{.calls = 1, .per = 1h}, 1};
  EXPECT_EQ(admitted(hourly, 120, t0, 1min), 2);
  TokenBucket fast{per_second(1e6), 1};
  EXPECT_EQ(admitted(fast, 10'000, t0, 100ns), 1000);
}

TEST(LeakyBucket, SpacesCallsEvenlyUpToTheLongestWait) {
  LeakyBucket bucket{per_second(10), 200ms};
  for (const Duration wait : {0ms, 100ms, 200ms}) EXPECT_EQ(bucket.acquire(t0).wait, wait);
  EXPECT_FALSE(bucket.acquire(t0).granted);
}

TEST(LeakyBucket, AnImpatientCallerUsesUpNoTurn) {
  LeakyBucket bucket{per_second(10), 1s};
  ASSERT_TRUE(bucket.acquire(t0).granted);
  EXPECT_FALSE(bucket.acquire(t0, 99ms).granted);
  EXPECT_EQ(bucket.acquire(t0).wait, 100ms);
}

TEST(SlidingWindow, NeverAdmitsMoreThanItsLimitInAnySpan) {
  SlidingWindow window{per_second(20)};
  Random random{1};
  std::vector<Instant> times;
  for (Instant now = t0; now < t0 + 20s; now += random.within(0ms, 10ms)) {
    if (window.acquire(now).granted) times.push_back(now);
  }
  EXPECT_GE(times.size(), 390U);
  for (std::size_t i = 20; i < times.size(); ++i) ASSERT_GE(times[i] - times[i - 20], 1s);
}

TEST(SlidingWindow, SaysWhenItsOldestCallLeaves) {
  SlidingWindow window{per_second(2)};
  EXPECT_EQ(admitted(window, 2, t0, 300ms), 2);
  EXPECT_EQ(window.acquire(t0 + 400ms).wait, 600ms);
  EXPECT_EQ(admitted(window, 2, t0 + 1s), 1);
}

TEST(RateLimiter, AdmitsEverythingWithoutARate) {
  RateLimiter limiter{{}};
  EXPECT_EQ(admitted(limiter, 1000, t0), 1000);
}

TEST(RateLimiter, AdmitsOneSecondOfCallsAmongManyThreads) {
  for (const auto algorithm :
       {RateAlgorithm::token_bucket, RateAlgorithm::leaky_bucket, RateAlgorithm::sliding_window}) {
    RateLimiter limiter{{.rate = per_second(500), .algorithm = algorithm}};
    std::atomic<int> total{0};
    on_threads(4, [&] { total += admitted(limiter, 500, t0); });
    // The leaky bucket also grants the turn that is exactly one second away.
    EXPECT_EQ(total, algorithm == RateAlgorithm::leaky_bucket ? 501 : 500);
  }
}

TEST(RateLimiter, EachAlgorithmAloneRefusesSettingsThatCannotWork) {
  EXPECT_THROW(TokenBucket(per_second(1), 0), std::invalid_argument);
  EXPECT_THROW(LeakyBucket(per_second(0), 1s), std::invalid_argument);
  EXPECT_THROW(SlidingWindow{per_second(-1)}, std::invalid_argument);
}

}  // namespace
}  // namespace ballast::test
