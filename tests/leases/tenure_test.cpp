#include "ballast/durable/leases/tenure.hpp"

#include <random>

#include <gtest/gtest.h>

namespace ballast::durable {
namespace {

using namespace std::chrono_literals;

constexpr Instant start{1h};

TEST(Tenure, RenewsAtHalfTimeAndHasStoppedBeforeTheLeaseCanExpire) {
  const Tenure tenure{10s, start};
  EXPECT_EQ(tenure.renew_at(), start + 5s);
  EXPECT_TRUE(tenure.holds(start + 8s - 1ns));
  EXPECT_FALSE(tenure.holds(start + 8s));
  EXPECT_EQ(tenure.stand_down_at() + tenure.grace(), start + 9s);
}

TEST(Tenure, CountsARenewalFromWhenItWasAskedFor) {
  Tenure tenure{10s, start};
  tenure.renewed(start + 5s, start + 7s);
  EXPECT_EQ(tenure.renew_at(), start + 10s);
  EXPECT_EQ(tenure.stand_down_at(), start + 13s);
}

TEST(Tenure, RetriesAFailedRenewalSoonAndGainsNoTimeByIt) {
  Tenure tenure{10s, start};
  tenure.renewal_failed(start + 6s);
  EXPECT_EQ(tenure.renew_at(), start + 6250ms);
  EXPECT_EQ(tenure.stand_down_at(), start + 8s);
}

TEST(Tenure, IsNotRevivedByALateAnswer) {
  Tenure unanswered{10s, start};
  unanswered.renewed(start + 5s, start + 8s);
  EXPECT_FALSE(unanswered.holds(start + 8s));

  Tenure ended{10s, start};
  ended.end(start + 6s);
  ended.renewed(start + 5s, start + 6s);
  EXPECT_FALSE(ended.holds(start + 6s));
}

TEST(Tenure, EndingItLateGivesNoMoreTime) {
  Tenure tenure{10s, start};
  tenure.end(start + 20s);
  EXPECT_EQ(tenure.stand_down_at(), start + 8s);
}

TEST(Tenure, AGrantThatTookHalfOfItsTimeIsNotFresh) {
  const Tenure tenure{10s, start};
  EXPECT_TRUE(tenure.is_fresh(start + 5s - 1ns));
  EXPECT_FALSE(tenure.is_fresh(start + 5s));
}

// Requests and answers are delayed or lost, and the store's clock runs a tenth fast.
TEST(Tenure, WorkHasAlwaysStoppedBeforeTheStoreLetsAnotherIn) {
  constexpr Duration ttl = 10s;
  constexpr Duration ttl_at_store = ttl * 10 / 11;
  int renewals = 0;
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937 random{seed};
    const auto one_in = [&](unsigned count) { return random() % count == 0; };
    const auto delay = [&] { return std::chrono::milliseconds{random() % (one_in(8) ? 12'000 : 300)}; };

    Tenure tenure{ttl, start};
    Instant now = start + delay();
    Instant expiry = now + ttl_at_store;
    for (now = std::max(now, tenure.renew_at()); tenure.holds(now); now = std::max(now, tenure.renew_at())) {
      const Instant asked = now;
      now += delay();
      const bool arrives = !one_in(5);
      const bool stands = now < expiry;
      if (arrives && stands) expiry = now + ttl_at_store;
      now += delay();
      if (!arrives || one_in(5)) {
        tenure.renewal_failed(now);
      } else if (stands) {
        tenure.renewed(asked, now);
        ++renewals;
      } else {
        tenure.end(now);
      }
      ASSERT_LT(tenure.stand_down_at() + tenure.grace(), expiry) << "seed " << seed;
    }
  }
  EXPECT_GT(renewals, 2000);
}

}  // namespace
}  // namespace ballast::durable
