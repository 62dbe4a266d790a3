#include "ballast/core/bulkhead/bulkhead.hpp"

#include <atomic>
#include <optional>
#include <thread>

#include <gtest/gtest.h>

#include "support.hpp"

namespace ballast::test {
namespace {

struct FullBulkhead : testing::Test {
  Bulkhead bulkhead{{.limit = 1, .max_wait = 50ms, .max_queue = 2}};
  Bulkhead::Permit held = bulkhead.try_acquire();
  Bell first_bell;
  Bell second_bell;
};

TEST_F(FullBulkhead, RefusesUntilAPermitIsGivenBack) {
  EXPECT_FALSE(bulkhead.try_acquire());
  held.reset();
  EXPECT_TRUE(bulkhead.try_acquire());
}

TEST_F(FullBulkhead, ServesWaitersInOrderAndLetsNobodyOvertake) {
  Bulkhead::Waiter first{bulkhead, first_bell, t0};
  Bulkhead::Waiter second{bulkhead, second_bell, t0};
  held.reset();
  EXPECT_TRUE(first_bell.rung && !second_bell.rung);
  EXPECT_FALSE(bulkhead.try_acquire());
  EXPECT_FALSE(second.take());
  EXPECT_TRUE(first.take());
  EXPECT_TRUE(second.take());
}

TEST_F(FullBulkhead, BoundsItsQueueInLengthAndTime) {
  const Bulkhead::Waiter first{bulkhead, first_bell, t0};
  const Bulkhead::Waiter second{bulkhead, first_bell, t0};
  const Bulkhead::Waiter third{bulkhead, first_bell, t0};
  EXPECT_EQ(second.gives_up(), t0 + 50ms);
  EXPECT_EQ(third.gives_up(), t0);
  EXPECT_EQ(bulkhead.status().waiting, 2U);
}

TEST_F(FullBulkhead, PassesOnAPermitThatCameAsItsWaiterGaveUp) {
  std::optional<Bulkhead::Waiter> first{std::in_place, bulkhead, first_bell, t0};
  Bulkhead::Waiter second{bulkhead, second_bell, t0};
  held.reset();
  first.reset();
  EXPECT_TRUE(second.take());
  EXPECT_EQ(bulkhead.status().free_permits(), 1U);
}

TEST(Bulkhead, HoldsItsLimitAndStaysWholeWhileWaitersRaceWithReleases) {
  Bulkhead bulkhead{{.limit = 2, .max_wait = 1s}};
  std::atomic<int> inside{0};
  on_threads(20, [&] {
    for (int i = 0; i < 50; ++i) {
      Bell bell;
      Bulkhead::Waiter waiter{bulkhead, bell, t0};
      const Bulkhead::Permit permit = i % 2 == 0 ? waiter.take() : bulkhead.try_acquire();
      if (!permit) continue;
      EXPECT_LE(++inside, 2);
      std::this_thread::yield();
      --inside;
    }
  });
  EXPECT_EQ(bulkhead.status().in_use, 0U);
  EXPECT_EQ(bulkhead.status().waiting, 0U);
}

}  // namespace
}  // namespace ballast::test
