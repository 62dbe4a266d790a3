// The steps and records of the queued fallback.

#include <future>

#include "ballast/durable/queue/delivery.hpp"
#include "ballast/durable/queue/intake.hpp"
#include "ballast/durable/queue/records.hpp"
#include "ballast/durable/sweeper.hpp"
#include "steps.hpp"

namespace ballast::test::queues {
namespace {

using durable::Digest;
using durable::Enqueue;
using durable::EntryState;
using testing::ElementsAre;
using testing::IsEmpty;

Digest id(std::string_view name) { return Digest::of({name}); }

Enqueue entry(std::string_view name, std::optional<Digest> lane = {}, bool repeatable = false) {
  return {.entry = {.id = id(name), .queue = "shop/depot", .repeatable = repeatable},
          .kinship = {.lane = lane},
          .request = durable::Message{.line = "POST /", .fields = {{"Authorization", "sesame"}}}.encode(),
          .room = 3,
          .max_age = 1h,
          .ttl = 1h};
}

Enqueue keyed(std::string_view name, std::string_view request = "", std::string_view caller = "") {
  Enqueue step = entry(name);
  step.kinship.name = id("key");
  step.fingerprint = {.request = id(request), .caller = id(caller)};
  return step;
}

class QueueSteps : public WithTables {
 protected:
  bool take(std::string_view name, std::int64_t number = 1, std::int64_t owner = 1) {
    return alone(durable::TakeEntry{.id = id(name), .owner = owner, .number = number}).has_value();
  }
  auto settle(std::string_view name, durable::Settlement how, std::int64_t number = 1) {
    how.reply = durable::Message{.status = 201}.encode();
    return durable::run_step(
        db.connection(),
        durable::SettleEntry{.id = id(name), .number = number, .settlement = std::move(how)});
  }
  durable::Entry found(std::string_view name) {
    return alone(durable::FindEntry{.id = id(name)}).value().entry;
  }
  std::vector<Digest> due() { return durable::due_entries(db.connection(), "shop/depot", 10); }
};
ON_BOTH_STORES(QueueSteps);

TEST_P(QueueSteps, OnlyAnExactRepeatLearnsTheId) {
  const auto results = together<Enqueue>({keyed("a"), keyed("b"), keyed("c", "other")});
  EXPECT_EQ(std::pair(results[1].verdict, results[1].entry.id), std::pair(Enqueue::Verdict::repeat, id("a")));
  EXPECT_EQ(std::pair(results[2].verdict, results[2].entry.id),
            std::pair(Enqueue::Verdict::mismatch, Digest{}));
  EXPECT_EQ(alone(keyed("d")).entry.id, id("a"));
  EXPECT_EQ(alone(keyed("e", "", "other")).verdict, Enqueue::Verdict::other_caller);
  EXPECT_EQ(alone(durable::FindKin{.kinship = {.name = id("key")}}), durable::Kin::copy);
  EXPECT_EQ(db.count("ballast_queue"), 1);
}

TEST_P(QueueSteps, TheUndeliverableTakeRoomAndTheDeliveredDoNot) {
  EXPECT_EQ(together<Enqueue>({entry("a"), entry("b"), entry("c"), entry("d")})[3].verdict,
            Enqueue::Verdict::full);
  ASSERT_TRUE(take("a") && take("b"));
  settle("a", {.state = EntryState::undeliverable});
  EXPECT_EQ(alone(entry("d")).verdict, Enqueue::Verdict::full);
  settle("b", {.state = EntryState::delivered});
  EXPECT_EQ(alone(entry("d")).verdict, Enqueue::Verdict::added);
  const durable::Census census = durable::count_entries(db.connection(), "shop/depot");
  EXPECT_EQ(std::pair(census.waiting, census.undeliverable), std::pair(2L, 1L));
}

TEST_P(QueueSteps, RacingProcessesKeepTheBoundAndTakeAnEntryOnce) {
  alone(entry("a"));
  const auto race = [this](int number) {
    const auto connection = db.connect();
    const auto transact = [&](auto step) {
      connection->begin(sql::Access::write);
      auto result = durable::run_step(*connection, std::move(step));
      connection->commit();
      return result;
    };
    transact(entry(std::to_string(number)));
    return transact(durable::TakeEntry{.id = id("a"), .owner = 1, .number = number}).has_value();
  };
  std::vector<std::future<bool>> racers;
  for (int number = 1; number <= 6; ++number) racers.push_back(std::async(std::launch::async, race, number));
  EXPECT_EQ(std::ranges::count_if(racers, [](std::future<bool>& racer) { return racer.get(); }), 1);
  EXPECT_EQ(db.count("ballast_queue"), 3);
}

TEST_P(QueueSteps, ALaneMovesOnlyWhenItsHeadIsDone) {
  const Digest lane = id("lane");
  together<Enqueue>({entry("a", lane), entry("b", lane), entry("c", lane)});
  EXPECT_THAT(due(), ElementsAre(id("a")));
  ASSERT_TRUE(take("a"));
  EXPECT_FALSE(take("b"));
  EXPECT_EQ(settle("a", {.pause = 1h}), id("b"));
  EXPECT_THAT(due(), IsEmpty());

  ASSERT_TRUE(durable::retry_entry(db.connection(), found("a")) && take("a"));
  settle("a", {.gives_way = true});
  EXPECT_EQ(found("a").reason, durable::gave_way);
  ASSERT_TRUE(take("b"));
  settle("b", {.state = EntryState::delivered});
  ASSERT_TRUE(take("c"));
  settle("c", {.gives_way = true});
  EXPECT_EQ(found("c").state, EntryState::waiting);
  EXPECT_EQ(alone(durable::FindKin{.kinship = {.lane = lane}}), durable::Kin::earlier_write);
  ASSERT_TRUE(durable::drop_entry(db.connection(), found("c")));
  EXPECT_EQ(alone(durable::FindKin{.kinship = {.lane = lane}}), durable::Kin::none);
}

TEST_P(QueueSteps, ADeadOwnerLeavesOnlyTheRepeatableToOthers) {
  constexpr std::int64_t dead = 2;
  together<Enqueue>({entry("post"), entry("put", {}, true)});
  ASSERT_TRUE(take("post", 1, dead) && take("put", 1, dead));
  EXPECT_THAT(due(), ElementsAre(id("put")));
  EXPECT_EQ(std::pair(found("post").reason, found("post").executed),
            std::pair(std::string{durable::outcome_unknown}, Executed::maybe));

  // It was only paused, and now says what it saw.
  ASSERT_TRUE(take("put", 2));
  settle("put", {});
  EXPECT_EQ(found("put").state, EntryState::delivering);
  settle("post", {.state = EntryState::delivered});
  EXPECT_EQ(found("post").state, EntryState::delivered);
}

TEST_P(QueueSteps, OnlyADeliveredEntryExpiresAndItsRequestIsGoneAtOnce) {
  together<Enqueue>({entry("old"), entry("done")});
  ASSERT_TRUE(take("done"));
  db.run("UPDATE ballast_queue SET gives_up = 1, ttl = 0");
  settle("done", {.state = EntryState::delivered});
  EXPECT_EQ(alone(durable::FindEntry{.id = id("done"), .with_request = true}).value().message,
            durable::Message{.status = 201});
  durable::sweep(db.connection());
  EXPECT_EQ(db.count("ballast_queue") + db.count("ballast_queued_messages"), 2);
  EXPECT_EQ(found("old").reason, durable::too_old);
  EXPECT_EQ(durable::list_entries(db.connection(), {.service = "shop"}, 10).size(), 1U);
  EXPECT_THAT(durable::list_entries(db.connection(), {.service = "sho"}, 10), IsEmpty());

  const durable::Entry seen = found("old");
  EXPECT_TRUE(durable::retry_entry(db.connection(), seen));
  EXPECT_THAT(due(), ElementsAre(id("old")));
  EXPECT_FALSE(durable::drop_entry(db.connection(), seen));
}

TEST_P(QueueSteps, ADamagedRequestFailsNoTransaction) {
  alone(entry("a"));
  db.run("UPDATE ballast_queued_messages SET message = $1", {sql::Bytes{"\xff"}});
  EXPECT_EQ(alone(durable::TakeEntry{.id = id("a"), .owner = 1}).value().request, durable::Message{});
}

}  // namespace
}  // namespace ballast::test::queues
