#include <numeric>

#include <gtest/gtest.h>

#include "world.hpp"

namespace ballast::gossip {
namespace {

std::uint64_t dropped(const Node& node, Drop cause) {
  return node.counts().dropped.at(std::to_underlying(cause));
}

std::uint64_t dropped(const Node& node) {
  return std::accumulate(node.counts().dropped.begin(), node.counts().dropped.end(), std::uint64_t{0});
}

/// All that member 0 is sent while a group of three forms and runs.
std::vector<std::string> overheard(World& world) {
  std::vector<std::string> datagrams;
  world.tap = [&](std::size_t to, const std::string& bytes) {
    if (to == 0) datagrams.push_back(bytes);
  };
  world.run(2s);
  world.tap = nullptr;
  world.run(100ms);
  return datagrams;
}

std::string sealed(std::string body, const Seal& seal) {
  const Seal::Tag tag = seal.tag_for(body);
  return body.append(tag.data(), tag.size());
}

TEST(Datagrams, OfAHealthyGroupAreNeverDropped) {
  World world{if_optimised(30U, 10U)};
  world.run(if_optimised(30s, 12s));
  for (std::size_t member = 0; member < world.size(); ++member) EXPECT_EQ(dropped(world.node(member)), 0U);
}

TEST(Datagrams, FitWithTheLongestNamesAndOffers) {
  World world{40};
  for (std::size_t member = 0; member < 40; ++member)
    world.node(member).offer({.service = std::string(longest_offer, 's')}, world.now);
  EXPECT_TRUE(world.rounds_until([&] { return world.agrees(); }, 60));
  EXPECT_LE(world.largest, largest_datagram);

  const Member longest{.name = std::string(longest_name, 'n'), .offer = world.node(0).self().offer};
  EXPECT_LE(size_of(Message{.sender = longest, .digests = {1}, .news = {longest, longest}}),
            largest_datagram);
  EXPECT_THROW(world.node(0).offer({.service = longest.offer.service, .zone = "z"}, world.now),
               std::invalid_argument);
  EXPECT_THROW((Node{"a", {}, {.interval = 0s}, world.seal, 1, world.now}), std::invalid_argument);
}

TEST(Datagrams, ThatAreDamagedOrUnderAnotherKeyAreDroppedUnanswered) {
  World world{3};
  const std::string sound = overheard(world).back();
  Node& node = world.node(0);
  for (std::size_t at = 0; at < sound.size(); ++at) {
    std::string damaged = sound;
    damaged[at] ^= 1;
    node.receive(damaged, world.now);
    node.receive(sound.substr(0, at), world.now);
  }
  EXPECT_EQ(dropped(node, Drop::forged) + dropped(node, Drop::malformed), 2 * sound.size());

  const std::uint64_t forged = dropped(node, Drop::forged);
  node.receive(seal_message(open_message(sound, world.seal).value(), ToySeal{2}), world.now);
  EXPECT_EQ(dropped(node, Drop::forged), forged + 1);
  EXPECT_TRUE(node.take_datagrams().empty());
}

TEST(Datagrams, ThatAreSealedNonsenseAreReadExactlyOrNotAtAll) {
  World world{3};
  Random random{1};
  int refused = 0;
  for (const std::string& sound : overheard(world)) {
    for (int turn = 0; turn < 50; ++turn) {
      std::string body = sound.substr(0, sound.size() - sizeof(Seal::Tag) - random.below(2));
      body[random.below(static_cast<std::uint32_t>(body.size()))] = static_cast<char>(random.bits());
      const std::string datagram = sealed(body, world.seal);
      const auto message = open_message(datagram, world.seal);
      refused += message ? 0 : 1;
      EXPECT_EQ(message ? seal_message(*message, world.seal) : datagram, datagram);
      world.node(0).receive(datagram, world.now);
    }
  }
  EXPECT_GT(refused, 1000);
}

TEST(Replays, AreCountedAndUnanswered) {
  World world{3};
  const std::vector<std::string> datagrams = overheard(world);
  Node& node = world.node(0);
  for (const std::string& datagram : datagrams) node.receive(datagram, world.now);
  EXPECT_EQ(dropped(node, Drop::replayed), datagrams.size());
  EXPECT_TRUE(node.take_datagrams().empty());
}

TEST(Replays, BringNobodyBackOnceTheSenderIsForgottenOrTheReceiverIsNew) {
  for (const bool restarts : {false, true}) {
    World world{3};
    const std::vector<std::string> datagrams = overheard(world);
    world.kill(1);
    world.kill(2);
    world.run(2 * world.settings.memory);
    if (restarts) world.boot(0);
    Node& node = world.node(0);
    const std::uint64_t version = node.roster().version();
    for (const std::string& datagram : datagrams) node.receive(datagram, world.now);
    EXPECT_EQ(node.roster().version(), version);
    EXPECT_GT(dropped(node, Drop::stale), datagrams.size() * 9 / 10);  // all but the hellos
  }
}

TEST(Replays, ToAnotherMemberAreStale) {
  World world{3};
  const std::string datagram = overheard(world).back();
  Node& other = world.node(open_message(datagram, world.seal)->sender.name == World::name_of(1) ? 2 : 1);
  other.receive(datagram, world.now);
  EXPECT_EQ(dropped(other, Drop::stale), 1U);
}

TEST(Freshness, LetsDatagramsOvertakeEachOther) {
  const Instant now{1h};
  Freshness freshness{7, 5s, 1, now};
  Message message{.sender = {.name = "a", .boot = 1}, .echo = {.boot = 7, .time = freshness.next_time(now)}};
  for (const std::uint64_t time : {5U, 3U, 4U}) {
    message.time = time;
    EXPECT_FALSE(freshness.objection(message, now));
    EXPECT_TRUE(freshness.objection(message, now) == Drop::replayed);
  }
  message.time = 6;
  message.sender.name = "b";
  EXPECT_TRUE(freshness.objection(message, now) == Drop::overflow);
  message.sender = {.name = "a", .boot = 2};
  EXPECT_TRUE(freshness.objection(message, now) == Drop::overflow);
}

TEST(Replays, OfManyEarlierBootsKeepNoNewcomerOut) {
  World world{1, 1, {.max_members = 4}};
  for (std::uint64_t boot = 0; boot < 100; ++boot)
    world.node(0).receive(seal_message({.sender = {.name = "old", .boot = boot}}, world.seal), world.now);
  world.boot(1);
  EXPECT_TRUE(world.rounds_until([&] { return world.agrees(); }, 5));
}

TEST(Members, CanBeHandedToAnotherProcess) {
  const std::vector<Member> members{{.name = "a", .boot = ~0ULL, .offer = World::offer_of(1)},
                                    {.name = "b", .incarnation = 70'000, .state = State::left}};
  const std::string packed = pack_members(members);
  EXPECT_TRUE(unpack_members(packed) == members);
  EXPECT_FALSE(unpack_members(packed.substr(0, packed.size() - 1)));
}

}  // namespace
}  // namespace ballast::gossip
