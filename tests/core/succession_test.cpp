#include <gtest/gtest.h>

#include "driver.hpp"

namespace ballast::test {
namespace {

/// A world whose pipeline goes on from that of `earlier`.
struct Successor : World {
  Successor(World& earlier, PolicySettings settings) : World{std::move(settings)} {
    now = earlier.now;
    pipeline.take_over(earlier.pipeline, now);
  }
};

/// Of calls that all come at once.
int admitted_of(World& world, int calls, const CallTerms& terms = a_read) {
  int admitted = 0;
  for (int i = 0; i < calls; ++i) admitted += Driver(world, terms).answers == 0 ? 1 : 0;
  return admitted;
}

TEST(Succession, KeepsABreakerOpenForTheNewSpan) {
  World before{{.breaker = {.min_calls = 1}}};
  Driver{before}.always(Outcome::failure());
  before.now += 4s;
  Successor after{before, {.breaker = {.min_calls = 1, .open_for = 30s}, .timeout = 1s}};
  EXPECT_EQ(Driver{after}.answer(), Reason::breaker_open);
  EXPECT_EQ(after.pipeline.breaker().retry_after(after.now), 26s);
  EXPECT_EQ(after.metrics().breaker->times_opened, 1U);
  EXPECT_TRUE(Successor(before, {.breaker = off}).pipeline.breaker().is_closed());
}

TEST(Succession, KeepsTheFailuresThatHaveNotOpenedABreakerYet) {
  World before{{.breaker = {.min_calls = 2}}};
  Driver{before}.always(Outcome::failure());
  Successor after{before, {.breaker = {.min_calls = 2}, .timeout = 1s}};
  Driver{after}.always(Outcome::failure());
  EXPECT_FALSE(after.pipeline.breaker().is_closed());
  EXPECT_EQ(after.metrics().counts.ended(Reason::failed), 2U);
  EXPECT_EQ(after.metrics().counts.attempts, 2U);
}

TEST(Succession, RefillsNoRateLimit) {
  constexpr std::array algorithms{RateAlgorithm::token_bucket, RateAlgorithm::sliding_window};
  for (const RateAlgorithm first : algorithms) {
    for (const RateAlgorithm second : algorithms) {
      World before{{.rate_limit = {.rate = per_second(10), .algorithm = first}}};
      ASSERT_EQ(admitted_of(before, 8), 8);
      Successor higher{before, {.rate_limit = {.rate = per_second(20), .algorithm = second}}};
      EXPECT_EQ(admitted_of(higher, 30), 12);
      Successor lower{before, {.rate_limit = {.rate = per_second(2), .algorithm = second}}};
      EXPECT_EQ(admitted_of(lower, 30), 0);
      lower.now += 1s;
      EXPECT_EQ(admitted_of(lower, 30), 2);
    }
  }
}

TEST(Succession, RefillsNoTenantsRateLimit) {
  const RateLimitSettings each{.rate = per_second(3), .per = "user"};
  World before{{.rate_limit = each}};
  const CallTerms first{.tenant = Tenant{"first"}};
  const CallTerms second{.tenant = Tenant{"second"}};
  ASSERT_EQ(admitted_of(before, 3, first) + admitted_of(before, 3, second), 6);
  Successor after{before, {.rate_limit = each, .tenants = {{.name = "second", .rate = per_second(5)}}}};
  EXPECT_EQ(admitted_of(after, 9, first), 0);
  EXPECT_EQ(admitted_of(after, 9, second), 2);
}

TEST(Succession, CountsTheCallsInFlightAgainstTheNewLimit) {
  auto before = std::make_unique<World>(PolicySettings{.bulkhead = {.limit = 1}});
  auto old_call = std::make_unique<Driver>(*before);
  Successor after{*before, {.bulkhead = {.limit = 2}}};
  const Driver new_call{after};
  EXPECT_EQ(Driver{after}.answer(), Reason::bulkhead_full);
  old_call.reset();
  before.reset();
  EXPECT_EQ(admitted_of(after, 1), 1);
}

TEST(Succession, RefillsNoBudgetAndKeepsLatencies) {
  World before{{.breaker = off}};
  before.warm_up(5, 20ms);
  for (int i = 0; i < 3; ++i) Driver{before}.always(Outcome::transient_failure());
  Successor after{before, {.breaker = off, .retry = {.attempts = 5}}};
  EXPECT_LT(after.metrics().retry_tokens, 5);
  EXPECT_EQ(after.metrics().retry_tokens, before.metrics().retry_tokens);
  EXPECT_EQ(after.metrics().typical_latency, before.metrics().typical_latency);
}

TEST(Succession, KeepsEachEndpointsHealthByItsName) {
  World before{{.endpoints = {"old"}, .breaker = off}};
  Driver{before}.always(Outcome::failure());
  const Driver in_flight{before};
  const auto endpoints = Successor{before, {.endpoints = {"new", "old"}}}.metrics().endpoints;
  EXPECT_EQ(endpoints.at(0).failures, 0U);
  EXPECT_EQ(endpoints.at(1).failures, 1U);
  EXPECT_EQ(endpoints.at(1).in_flight, 0U);
}

}  // namespace
}  // namespace ballast::test
