#include "ballast/core/bulkhead/bulkhead.hpp"

#include <atomic>
#include <deque>
#include <optional>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include "driver.hpp"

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

struct RankedQueue : testing::Test {
  Bulkhead::Waiter& join(Priority priority = Priority::normal) {
    return waiters.emplace_back(bulkhead, bells.emplace_back(), t0, priority);
  }

  /// Passes the one permit from waiter to waiter, and says who got it, by order of arrival.
  std::vector<std::size_t> serve_all() {
    std::vector<std::size_t> order;
    while (held) {
      held.reset();
      for (std::size_t i = 0; i < waiters.size() && !held; ++i) {
        held = waiters[i].take();
        if (held) order.push_back(i);
      }
    }
    return order;
  }

  using Order = std::vector<std::size_t>;
  Bulkhead bulkhead{{.limit = 1, .max_wait = 50ms, .max_queue = 4}};
  std::deque<Bell> bells;
  std::deque<Bulkhead::Waiter> waiters;
  Bulkhead::Permit held = bulkhead.try_acquire();
};

TEST_F(RankedQueue, ServesHigherPrioritiesFirst) {
  for (const Priority priority :
       {Priority::sheddable, Priority::normal, Priority::critical, Priority::normal})
    join(priority);
  EXPECT_EQ(serve_all(), (Order{2, 1, 3, 0}));
}

TEST_F(RankedQueue, WhenFullPutsOutTheOldestOfTheLowestPriorityButNeverAnEqual) {
  for (const Priority priority :
       {Priority::normal, Priority::sheddable, Priority::sheddable, Priority::normal})
    join(priority);
  EXPECT_EQ(join(Priority::sheddable).gives_up(), t0);
  join(Priority::critical);
  EXPECT_TRUE(bells[1].rung);
  EXPECT_EQ(waiters[1].gives_up(), t0);
  EXPECT_EQ(serve_all(), (Order{5, 0, 3, 2}));
}

TEST_F(RankedQueue, ServesTheNewestOnceTheOldestGivesUpUntilItIsEmpty) {
  for (int i = 0; i < 4; ++i) join();
  waiters[0].give_up();
  EXPECT_EQ(serve_all(), (Order{3, 2, 1}));
  held = bulkhead.try_acquire();
  for (int i = 0; i < 2; ++i) join();
  EXPECT_EQ(serve_all(), (Order{4, 5}));
}

TEST_F(RankedQueue, KeepsItsOrderWhenAHurriedOrLesserWaiterGivesUp) {
  for (int i = 0; i < 2; ++i) join();
  join().give_up();
  join(Priority::sheddable).give_up();
  EXPECT_EQ(serve_all(), (Order{0, 1}));
}

TEST(Bulkhead, KeepsItsLastQuarterFromSheddableCallsEvenWhenTheyFillTheQueue) {
  World world{{.bulkhead = {.limit = 4, .max_wait = 1s, .max_queue = 1}}};
  std::deque<Driver> sheddable;
  for (int i = 0; i < 4; ++i) sheddable.emplace_back(world, CallTerms{.priority = Priority::sheddable});
  EXPECT_EQ(sheddable[2].latest(), 1U);
  EXPECT_EQ(sheddable[3].latest(), 0U);
  EXPECT_EQ(Driver{world}.latest(), 1U);
  EXPECT_FALSE(sheddable[3].bell.rung);
  sheddable.pop_front();
  sheddable.back().obey();
  EXPECT_EQ(sheddable.back().latest(), 1U);
}

TEST(Bulkhead, DropsAWaiterWithLessTimeLeftThanACallUsuallyTakes) {
  World world{{.bulkhead = {.limit = 1, .max_wait = 5s}}};
  std::optional<Driver> holder{std::in_place, world};
  holder->pass(400ms);
  holder->end(Outcome::success());
  holder.emplace(world);
  const Instant deadline = world.now + 1s;
  Driver late{world, {.deadline = deadline}};
  Driver patient{world};
  EXPECT_NEAR(in_seconds(deadline - late.call.next_wake()), 0.4, 0.04);

  world.now = late.call.next_wake();
  holder.reset();
  late.obey();
  patient.obey();
  EXPECT_EQ(late.answer(), Reason::timeout);
  EXPECT_EQ(late.latest(), 0U);
  EXPECT_EQ(patient.latest(), 1U);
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
