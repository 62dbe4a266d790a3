#include <string>
#include <vector>

#include "support.hpp"

namespace ballast {
namespace {

class Copies : public InVirtualTime {
 protected:
  AgedResult<int> read(const Answer& answer, const std::string& user = "ann") {
    return copies.read(policy, {.subject = "stock", .asker = user}, [&] { return answer; });
  }

  const Answer down = std::unexpected{Outcome::failure()};
  Policy policy = make();
  StaleCopies<int> copies{{.max_age = 5min}};
};

TEST_F(Copies, TheLastSuccessAnswersWithItsAge) {
  EXPECT_FALSE(read(1).age);
  EXPECT_EQ(*read(2), 2);
  clock.advance(1min);
  const auto result = read(down);
  EXPECT_EQ(result.value_or(0), 2);
  EXPECT_EQ(result.age, 1min);
  EXPECT_TRUE(result.from_fallback());
  EXPECT_EQ(policy.metrics().counts.fallbacks, 1U);
}

TEST_F(Copies, ServingACopyDoesNotRenewIt) {
  EXPECT_TRUE(read(1));
  clock.advance(4min);
  EXPECT_TRUE(read(down));
  clock.advance(2min);
  const auto result = read(down);
  ASSERT_FALSE(result);
  EXPECT_EQ(result.error().reason, Reason::failed);
  EXPECT_FALSE(result.age);
}

TEST_F(Copies, ACopyGoesOnlyToItsAsker) {
  EXPECT_TRUE(read(1));
  EXPECT_FALSE(read(down, "bob"));
  EXPECT_EQ(policy.metrics().counts.fallbacks, 0U);
}

TEST_F(Copies, BeingTurnedDownDropsOnlyTheAskersCopy) {
  EXPECT_TRUE(read(1) && read(2, "bob"));
  EXPECT_FALSE(read(std::unexpected{Outcome::caller_fault()}));
  EXPECT_FALSE(read(down));
  EXPECT_TRUE(read(down, "bob"));
}

TEST_F(Copies, AnInvalidationAlsoHoldsAgainstAReadInFlight) {
  EXPECT_TRUE(read(1, "bob"));
  const auto slow = copies.begin(policy, {.subject = "stock", .asker = "ann"});
  copies.invalidate("stock");
  EXPECT_TRUE(slow.remember(policy.call(read_only, [] { return 1; }, slow)));
  EXPECT_FALSE(read(down) || read(down, "bob"));
}

TEST_F(Copies, WhatAValueOwnsIsCounted) {
  using Names = std::vector<std::string>;
  const StaleCopies<Names> names;
  EXPECT_TRUE(names.read(policy, {.subject = "all"}, [] { return Names(10, std::string(1000, 'x')); }));
  EXPECT_GT(names.bytes(), 10'000U);

  const StaleCopies<int> heavy{{.limit = 8000}, [](int /*value*/) { return 1000U; }};
  EXPECT_TRUE(heavy.read(policy, {.subject = "one"}, [] { return 1; }));
  EXPECT_EQ(heavy.bytes(), 0U);
}

}  // namespace
}  // namespace ballast
