#include "ballast/core/endpoints/flaps.hpp"

#include <gtest/gtest.h>

namespace ballast {
namespace {

class Flapping : public testing::Test {
 protected:
  /// What is listed a second later, if these are ready then.
  ServiceMembers listed_with(const ServiceMembers& ready) {
    now += std::chrono::seconds{1};
    listed = flaps.steadied({{"stock", ready}}, listed, now);
    return listed.at("stock");
  }

  const ServiceMembers both{{"a:1", {}}, {"b:1", {.zone = "z"}}};
  const ServiceMembers one{{"a:1", {}}};
  const ServiceMembers one_ready{{"a:1", {}}, {"b:1", {.zone = "z", .ready = false}}};
  Instant now{};
  Flaps flaps;
  Services listed{{"stock", both}};
};

TEST_F(Flapping, MemberStaysListedUntilItHasBeenAwayForLong) {
  EXPECT_EQ(listed_with(one), one);
  for (int flap = 0; flap < 100; ++flap) {
    EXPECT_EQ(listed_with(both), both);
    EXPECT_EQ(listed_with(one), one_ready);
  }
  const Instant end = now + Flaps::memory;
  EXPECT_EQ(listed_with(one), one_ready);
  EXPECT_EQ(flaps.next_change(), end);
  now = end;
  EXPECT_EQ(listed_with(one), one);
  EXPECT_EQ(flaps.next_change(), never);
}

TEST_F(Flapping, MemberIsNotListedAlone) {
  for (const ServiceMembers& ready : {one, both, one}) listed_with(ready);
  EXPECT_TRUE(listed_with({}).empty());
}

}  // namespace
}  // namespace ballast
