#include <gtest/gtest.h>

#include "world.hpp"

namespace ballast::gossip {
namespace {

constexpr std::uint64_t seeds = if_optimised(5U, 1U);
constexpr std::size_t many = if_optimised(20U, 7U);
constexpr Duration a_long_time = if_optimised(60s, 10s);

testing::AssertionResult comes_to_agree(World& world, int rounds = 100) {
  return testing::AssertionResult{world.rounds_until([&] { return world.agrees(); }, rounds).has_value()};
}

const Member* seen_by(World& world, std::size_t observer, std::size_t member) {
  return world.node(observer).roster().find(id_of(World::name_of(member)));
}

void split_at(World& world, std::size_t border) {
  world.is_cut = [border](std::size_t from, std::size_t to) { return (from < border) != (to < border); };
}

TEST(Group, FormsFromOneSeedAndSharesOffers) {
  World world{20};
  ASSERT_TRUE(comes_to_agree(world, 15));
  EXPECT_EQ(seen_by(world, 7, 13)->offer, World::offer_of(13));
  world.run(1s);
  EXPECT_TRUE(world.node(7).has_joined());

  world.node(13).offer({.service = "inventory", .ready = false}, world.now);
  EXPECT_TRUE(world.rounds_until([&] { return world.callers_of(13) == 0; }, 6));
  EXPECT_EQ(seen_by(world, 7, 13)->state, State::alive);
}

TEST(Group, OfAnySizeDropsAKilledMemberWithinFiveSeconds) {
  for (const std::size_t size : {2U, 3U, 4U, 7U, 20U}) {
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
      World world{size, seed};
      world.loss = 0.05;
      ASSERT_TRUE(comes_to_agree(world));
      world.run(3s);
      world.kill(seed % size);
      world.run(5s);
      EXPECT_EQ(world.callers_of(seed % size), 0U) << size << " members, seed " << seed;
      EXPECT_EQ(world.total(&Counts::convictions), size - 1);
    }
  }
}

TEST(Group, ConvictsNobodyWhenDatagramsAreLost) {
  for (const double loss : {0.05, 0.2}) {
    World world{many};
    world.loss = loss;
    world.run(a_long_time);
    EXPECT_EQ(world.total(&Counts::convictions), 0U) << loss;
    EXPECT_EQ(world.callers_of(5), many - 1);
  }
}

TEST(Watcher, ShowsAPhiThatRisesWithSilence) {
  World world{3};
  world.run(5s);
  EXPECT_LT(world.node(0).phi(World::name_of(1), world.now).value(), 1);
  EXPECT_FALSE(world.node(0).phi(World::name_of(0), world.now));
  world.kill(1);
  world.run(1500ms);
  EXPECT_GT(world.node(0).phi(World::name_of(1), world.now).value(), world.settings.threshold);
}

TEST(Watcher, SuspectsNobodyThatOthersCanReach) {
  World world{5};
  ASSERT_TRUE(comes_to_agree(world));
  world.is_cut = [](std::size_t from, std::size_t to) { return from + to == 7; };  // 3 and 4
  world.run(a_long_time);
  EXPECT_GT(world.node(3).phi(World::name_of(4), world.now).value(), world.settings.threshold);
  EXPECT_EQ(world.total(&Counts::suspicions), 0U);
}

TEST(Watcher, ThatIsLeftAloneConvictsInTheEnd) {
  World world{6};
  ASSERT_TRUE(comes_to_agree(world));
  for (std::size_t member = 1; member < 6; ++member) world.kill(member);
  world.run(5s);
  EXPECT_EQ(world.total(&Counts::suspicions), 0U) << "nobody has confirmed anything";
  EXPECT_TRUE(comes_to_agree(world, 25));
}

TEST(Watcher, ThatWasPausedConvictsNobody) {
  for (const std::size_t size : {2U, if_optimised(10U, 3U)}) {
    for (const Duration pause : {1s, 4s, 30s}) {
      World world{size, 1, {.memory = 10s}};
      world.run(3s);
      world.pause(1, pause);
      world.run(pause + 10s);
      EXPECT_EQ(world.node(1).counts().suspicions, 0U) << size << " members, " << in_seconds(pause) << " s";
      EXPECT_TRUE(world.agrees());
    }
  }
}

TEST(Suspect, ThatAnswersInTimeKeepsItsTraffic) {
  World world{many};
  world.run(5s);
  world.is_cut = [](std::size_t from, std::size_t to) { return from == 4 || to == 4; };
  ASSERT_TRUE(world.rounds_until([&] { return world.total(&Counts::suspicions) > 0; }));
  world.is_cut = nullptr;
  world.run(10s);
  EXPECT_EQ(world.total(&Counts::convictions), 0U);
  EXPECT_TRUE(world.agrees());
}

TEST(Leaver, IsDroppedAtOnceEvenIfItEndsThen) {
  World world{many, 1, {.memory = 12s}};
  world.run(5s);
  world.node(4).leave(world.now);
  world.flush(4);
  world.kill(4);
  EXPECT_TRUE(world.rounds_until([&] { return world.callers_of(4) == 0; }, 4));
  world.run(10s);
  EXPECT_EQ(seen_by(world, 6, 4)->state, State::left);
  EXPECT_EQ(world.total(&Counts::suspicions), 0U);
  world.run(world.settings.memory);
  EXPECT_EQ(seen_by(world, 6, 4), nullptr);
}

TEST(Leaver, IsHeardByItsOnlyPeerDespiteLoss) {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    World world{2, seed};
    world.run(1s);
    world.loss = 0.15;
    world.node(1).leave(world.now);
    world.flush(1);
    world.kill(1);
    world.run(world.settings.interval);
    EXPECT_EQ(world.callers_of(1), 0U) << seed;
  }
}

TEST(LaterBoot, WinsWheneverItComes) {
  for (Duration gap = 0s; gap < 6s; gap += if_optimised(400ms, 2000ms)) {
    World world{8, static_cast<std::uint64_t>(gap.count())};
    world.run(2s);
    for (const char* zone : {"b", "c", "d"}) world.node(3).offer({.zone = zone}, world.now);
    world.run(1s);
    world.kill(3);
    world.run(gap);
    world.boot(3);
    world.run(3s);
    EXPECT_TRUE(world.agrees()) << in_seconds(gap);
    EXPECT_EQ(seen_by(world, 6, 3)->offer, World::offer_of(3));
  }
}

TEST(LaterBoot, OutlastsLateNewsOfTheEarlierOnesEnd) {
  for (const State end : {State::dead, State::left}) {
    World world{8};
    world.run(3s);
    Member earlier = world.node(3).self();
    earlier.boot += 2;
    earlier.incarnation = 40;
    earlier.state = end;
    world.node(5).adopt({&earlier, 1}, world.now);
    EXPECT_FALSE(world.rounds_until([&] { return world.callers_of(3) < 7; }, 50));
    EXPECT_TRUE(world.agrees());
  }
}

TEST(Partition, HealsWithoutEitherHalfDroppingItsOwn) {
  constexpr std::size_t border = many * 2 / 5;
  for (const Duration span : {3s, 6s, 12s, 40s}) {
    World world{many, 1, {.memory = 15s}};
    world.run(3s);
    split_at(world, border);
    world.run(span);
    if (span > 2 * world.settings.memory) {
      ASSERT_EQ(seen_by(world, 1, many - 1), nullptr);
    }
    world.is_cut = nullptr;
    const auto drops_a_neighbour = [&] {
      for (std::size_t member = 0; member < many; ++member) {
        if (!seen_by(world, member < border ? 0 : border, member)->serves()) return true;
      }
      return false;
    };
    EXPECT_FALSE(world.rounds_until(drops_a_neighbour, 40)) << in_seconds(span);
    EXPECT_TRUE(world.agrees()) << in_seconds(span);
  }
}

TEST(Partition, HealsAfterTheSeedHasGoneToo) {
  World world{10, 1, {.memory = 10s}};
  world.run(3s);
  world.kill(0);
  split_at(world, 5);
  world.run(3 * world.settings.memory);
  world.is_cut = nullptr;
  EXPECT_TRUE(comes_to_agree(world, 40));
}

TEST(Group, AgreesAfterAnyTroubleHasEnded) {
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    World world{12, seed, {.memory = 5s}};
    Random random{seed};
    for (int turn = 0; turn < 12; ++turn) {
      const std::size_t member = random.below(12);
      world.loss = random.fraction() / 2;
      split_at(world, random.below(24));
      world.pause(random.below(12), random.within(0s, 8s));
      if (random.below(2) == 0) world.node(member).leave(world.now);
      world.run(random.within(0s, 1s));
      world.kill(member);
      world.run(random.within(0s, 4s));
      world.boot(member);
    }
    world.loss = 0;
    world.is_cut = nullptr;
    world.run(15s);
    EXPECT_TRUE(world.agrees()) << seed;
  }
}

TEST(Roster, KeepsToItsLimitAndMakesRoomByForgettingTheDead) {
  World world{6, 1, {.max_members = 4}};
  world.run(5s);
  EXPECT_EQ(std::ranges::distance(world.node(0).roster().members()), 4);
  EXPECT_GT(world.node(0).counts().dropped.at(std::to_underlying(Drop::overflow)), 0U);

  Roster roster{2};
  roster.put({.name = "a"}, world.now);
  roster.put({.name = "b", .state = State::dead}, world.now);
  EXPECT_TRUE(roster.put({.name = "c"}, world.now));
  EXPECT_FALSE(roster.put({.name = "d"}, world.now));
  EXPECT_EQ(roster.find(id_of("b")), nullptr);
}

TEST(Growth, CostsLogarithmicRoundsAndNoMoreTraffic) {
  for (const std::size_t size : {10U, if_optimised(100U, 30U), if_optimised(1000U, 100U)}) {
    World world{size};
    world.introduce_all();
    world.run(2 * world.settings.interval);
    const std::uint64_t before = world.total(&Counts::sent_bytes);
    world.run(2 * world.settings.interval);
    EXPECT_LT((world.total(&Counts::sent_bytes) - before) / size / 2, 1700U) << size;

    world.node(3).leave(world.now);
    EXPECT_TRUE(
        world.rounds_until([&] { return world.callers_of(3) == 0; }, static_cast<int>(std::bit_width(size))))
        << size;
  }
}

}  // namespace
}  // namespace ballast::gossip
