#include <atomic>
#include <string>

#include <gtest/gtest.h>

#include "ballast/core/random.hpp"
#include "ballast/core/stale/store.hpp"
#include "support.hpp"

namespace ballast::test {
namespace {

class Stale : public testing::Test {
 protected:
  static constexpr std::size_t limit = 80'000;

  static StaleKey key(std::string subject, std::string asker = "") {
    return {.subject = std::move(subject), .asker = std::move(asker)};
  }
  void keep(const StaleKey& under, int value, std::size_t bytes = 0,
            std::optional<StaleStore::Mark> began = {}) {
    store.keep(under, std::make_shared<int>(value), bytes, began ? *began : store.mark(), t0);
  }
  /// Zero if there is no copy.
  int find(const StaleKey& under) {
    const auto found = store.find(under, forever, t0);
    return found ? *static_cast<const int*>(found->value.get()) : 0;
  }

  StaleStore store{limit};
};

TEST_F(Stale, ACopyIsFoundWithItsAgeUntilItIsTooOld) {
  keep(key("a"), 1);
  EXPECT_EQ(store.find(key("a"), 5min, t0 + 5min).value_or(StaleStore::Found{}).age, 5min);
  EXPECT_FALSE(store.find(key("a"), 5min, t0 + 5min + 1ns));
  EXPECT_TRUE(store.find(key("a"), 1h, t0 + 6min));
}

TEST_F(Stale, KeysAreComparedExactly) {
  keep(key("ab", "c"), 1);
  EXPECT_EQ(find(key("a", "bc")) + find(key("ab")) + find(key("ab", "C")), 0);
  EXPECT_EQ(find(key("ab", "c")), 1);
}

TEST_F(Stale, TheLeastRecentlyUsedMakesRoom) {
  for (int number = 1; number <= 8; ++number) keep(key(std::to_string(number)), number, 9000);
  EXPECT_EQ(find(key("1")), 1);
  keep(key("9"), 9, 9000);
  EXPECT_EQ(find(key("2")), 0);
  EXPECT_EQ(find(key("1")) + find(key("3")) + find(key("9")), 13);
}

TEST_F(Stale, KeysAndBookkeepingCount) {
  for (int number = 1; number <= 1000; ++number) keep(key(std::to_string(number)), number);
  EXPECT_EQ(find(key("1")), 0);
  keep(key("a", std::string(limit / 8, 'x')), 1);
  EXPECT_EQ(find(key("a", std::string(limit / 8, 'x'))), 0);
}

TEST_F(Stale, AnOversizedValueDropsTheEarlierCopy) {
  keep(key("a"), 1);
  keep(key("a"), 2, SIZE_MAX);
  EXPECT_EQ(find(key("a")), 0);
  EXPECT_EQ(store.bytes(), 0U);
}

TEST_F(Stale, ASubjectIsDroppedForEveryAsker) {
  for (const StaleKey& one : {key("a"), key("a", "ann"), key("a", "bob"), key("ab"), key("")}) keep(one, 1);
  store.drop_subject("a");
  EXPECT_EQ(find(key("a")) + find(key("a", "ann")) + find(key("a", "bob")), 0);
  EXPECT_EQ(find(key("ab")) + find(key("")), 2);
}

TEST_F(Stale, ASlowCallCannotUndoWhatHappenedWhileItRan) {
  const StaleStore::Mark began = store.mark();
  store.drop_subject("written");
  store.drop(key("revoked", "ann"));
  keep(key("newer", "ann"), 2);
  for (const char* subject : {"written", "revoked", "newer"}) keep(key(subject, "ann"), 1, 0, began);
  EXPECT_EQ(find(key("written", "ann")) + find(key("revoked", "ann")), 0);
  EXPECT_EQ(find(key("newer", "ann")), 2);
  keep(key("written", "ann"), 3);
  EXPECT_EQ(find(key("written", "ann")), 3);
}

TEST_F(Stale, UnfinishedCopiesShareAQuarterOfTheLimit) {
  for (int number = 1; number <= 8; ++number) keep(key(std::to_string(number)), number, 9000);
  StaleStore::Room first{store};
  StaleStore::Room second{store};
  EXPECT_TRUE(first.grow_to(limit / 4));
  EXPECT_FALSE(second.grow_to(1));
  EXPECT_LE(store.bytes(), limit);
  EXPECT_EQ(find(key("8")), 8);
  first.release();
  EXPECT_TRUE(second.grow_to(1));
}

TEST_F(Stale, TheLimitAndTheOwnersHoldOnManyThreads) {
  std::atomic<std::uint64_t> seeds = 0;
  on_threads(4, [&] {
    Random random{++seeds};
    for (int step = 0; step < 2000; ++step) {
      const int owner = 1 + static_cast<int>(random.bits() % 5);
      const StaleKey one = key(std::to_string(random.bits() % 10), std::to_string(owner));
      StaleStore::Room room{store};
      if (room.grow_to(random.bits() % 9000)) keep(one, owner, random.bits() % 12'000);
      if (step % 20 == 0) store.drop_subject(one.subject);
      ASSERT_EQ(find(one) % owner, 0);
      ASSERT_LE(find(one), owner);
      ASSERT_LE(store.bytes(), limit);
    }
  });
  for (int subject = 0; subject < 10; ++subject) store.drop_subject(std::to_string(subject));
  EXPECT_EQ(store.bytes(), 0U);
}

}  // namespace
}  // namespace ballast::test
