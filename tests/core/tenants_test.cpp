#include <deque>
#include <string>

#include <gtest/gtest.h>

#include "driver.hpp"

namespace ballast::test {
namespace {

CallTerms read_by(Tenant tenant) { return {.safety = Safety::read_only, .tenant = tenant}; }

/// How many of twenty calls at one instant get to make an attempt, if none of them ends.
int admitted_at_once(World& world, const CallTerms& terms) {
  std::deque<Driver> calls;
  int admitted = 0;
  for (int i = 0; i < 20; ++i) admitted += static_cast<int>(calls.emplace_back(world, terms).latest());
  return admitted;
}

/// Of twenty calls that keep failing.
std::size_t retries_granted(World& world, const CallTerms& terms) {
  std::size_t retries = 0;
  for (int i = 0; i < 20; ++i) retries += Driver(world, terms).always(Outcome::transient_failure(1ms)) - 1;
  return retries;
}

constexpr CallTerms a_sheddable_read{.safety = Safety::read_only, .priority = Priority::sheddable};

TEST(Priorities, SheddableCallsLeaveAQuarterOfARateLimit) {
  for (const RateAlgorithm algorithm : {RateAlgorithm::token_bucket, RateAlgorithm::sliding_window}) {
    World world{{.rate_limit = {.rate = per_second(12), .algorithm = algorithm}}};
    EXPECT_EQ(admitted_at_once(world, a_sheddable_read), 9);
    EXPECT_EQ(admitted_at_once(world, a_read), 3);
  }
  LeakyBucket paced{per_second(10), 400ms};
  for (int i = 0; i < 4; ++i) EXPECT_TRUE(paced.acquire(t0, forever, Priority::sheddable).granted);
  EXPECT_FALSE(paced.acquire(t0, forever, Priority::sheddable).granted);
  EXPECT_TRUE(paced.acquire(t0).granted);
}

TEST(Priorities, SheddableRetriesLeaveHalfOfTheBudget) {
  World world{{.breaker = off, .retry = {.budget = 0}}};
  EXPECT_EQ(retries_granted(world, a_sheddable_read), 5U);
  EXPECT_EQ(retries_granted(world, a_read), 5U);
}

TEST(Tenants, EachHasItsOwnRateLimit) {
  World world{{.rate_limit = {.rate = per_second(3), .per = "tenant"},
               .tenants = {{.name = "big", .rate = per_second(8)}, {.name = "bursty", .burst = 5}}}};
  for (const auto& [name, burst] : {std::pair{"one", 3}, {"two", 3}, {"big", 8}, {"bursty", 5}, {"", 3}})
    EXPECT_EQ(admitted_at_once(world, read_by(name)), burst) << name;
  EXPECT_EQ(admitted_at_once(world, read_by("one")), 0);
  EXPECT_EQ(admitted_at_once(world, a_read), 0);
}

TEST(Tenants, EachHasItsOwnBulkheadWithinTheTotal) {
  World world{
      {.bulkhead = {.limit = 2, .per = "tenant", .total = 5}, .tenants = {{.name = "big", .limit = 4}}}};
  EXPECT_EQ(admitted_at_once(world, read_by("big")), 4);
  const Driver first{world, read_by("one")};
  const Driver second{world, read_by("one")};
  EXPECT_EQ(admitted_at_once(world, read_by("one")), 0);
  EXPECT_EQ(admitted_at_once(world, read_by("two")), 2);
  EXPECT_EQ(admitted_at_once(world, read_by("big")), 3);
  EXPECT_EQ(world.metrics().bulkhead->in_use, 2U);
}

TEST(Tenants, OnesQueueHoldsUpNoOther) {
  World world{{.bulkhead = {.limit = 1, .max_wait = 1s, .per = "tenant"}}};
  std::optional<Driver> running{std::in_place, world, read_by("one")};
  Driver waiting{world, read_by("one")};
  EXPECT_EQ(waiting.latest(), 0U);
  EXPECT_EQ(Driver(world, read_by("two")).latest(), 1U);
  running.reset();
  EXPECT_TRUE(waiting.bell.rung);
  waiting.obey();
  EXPECT_EQ(waiting.latest(), 1U);
}

TEST(Tenants, EachHasItsOwnRetryBudgetWithinTheWhole) {
  World world{
      {.breaker = off, .retry = {.budget = 0, .per = "tenant"}, .tenants = {{.name = "big", .budget = 1}}}};
  EXPECT_EQ(retries_granted(world, read_by("one")), 10U);
  EXPECT_EQ(retries_granted(world, read_by("one")), 0U);
  std::size_t retries = retries_granted(world, read_by("big"));
  EXPECT_GE(retries, 29U);
  for (int i = 0; i < 20; ++i) retries += retries_granted(world, read_by(std::to_string(i)));
  EXPECT_EQ(retries, 90U);
}

TEST(Tenants, AFloodOfNamesFreesNobodyFromOneCallAnHour) {
  for (const RateAlgorithm algorithm : {RateAlgorithm::token_bucket, RateAlgorithm::sliding_window}) {
    World world{{.rate_limit = {.rate = Rate{.calls = 1, .per = 1h}, .algorithm = algorithm, .per = "tenant"},
                 .tenants = {{.name = "named"}},
                 .max_tenants = 10}};
    EXPECT_EQ(admitted_at_once(world, read_by("one")), 1);
    std::uint32_t newcomers = 0;
    for (int i = 0; i < 1000; ++i, world.now += 3s)
      newcomers += Driver(world, read_by(std::to_string(i))).latest();
    EXPECT_EQ(newcomers, 9U + 1U);  // the table's other places, and the limit that the rest share
    EXPECT_EQ(world.metrics().tenants->tracked, 10U);
    EXPECT_EQ(world.metrics().tenants->overflowed, 991U);
    EXPECT_EQ(admitted_at_once(world, read_by("one")), 0);
    EXPECT_EQ(admitted_at_once(world, read_by("named")), 1);

    world.now += 1h;
    for (const char* name : {"x", "y", "z"}) EXPECT_EQ(admitted_at_once(world, read_by(name)), 1);
    EXPECT_EQ(world.metrics().tenants->tracked, 3U);
  }
}

TEST(Tenants, AMillionCallsASecondOverflowsNothing) {
  World world{{.rate_limit = {.rate = per_second(1e6), .burst = 5, .per = "tenant"}}};
  for (const Duration idle : std::initializer_list<Duration>{0s, 5us, 24h * 3650}) {
    world.now += idle;
    EXPECT_EQ(admitted_at_once(world, read_by("one")), 5);
  }
}

TEST(Tenants, ABulkheadInUseIsNeverForgotten) {
  World world{{.bulkhead = {.limit = 1, .per = "tenant"}, .timeout = forever, .max_tenants = 2}};
  const Driver running{world, read_by("one")};
  for (int i = 0; i < 50; ++i, world.now += 1min)
    EXPECT_EQ(admitted_at_once(world, read_by(std::to_string(i))), 1);
  EXPECT_EQ(admitted_at_once(world, read_by("one")), 0);
}

TEST(Tenants, ThreadsThatChurnATableNeverExceedALimit) {
  const auto table = tenant_bulkheads({.bulkhead = {.limit = 1, .per = "tenant"}, .max_tenants = 4});
  std::array<std::atomic<int>, 4> inside{};
  std::atomic<std::uint64_t> seeds{0};
  on_threads(4, [&] {
    Random random{++seeds};
    for (int i = 0; i < 3000; ++i) {
      const std::uint32_t tenant = random.below(4);
      const auto bulkhead = table->find(std::to_string(tenant), t0 + (i * 1min));
      const Bulkhead::Permit permit = bulkhead->try_acquire();
      if (!permit) continue;
      EXPECT_EQ(++inside.at(tenant), 1);
      --inside.at(tenant);
    }
  });
  EXPECT_EQ(table->status().overflowed, 0U);
}

}  // namespace
}  // namespace ballast::test
