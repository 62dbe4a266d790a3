// What every lease store must do. Outages are in tests/e2e/test_lease_faults.py, which can stop the servers.

#include <array>
#include <atomic>
#include <mutex>

#include "ballast/durable/fence.hpp"
#include "ballast/durable/session.hpp"
#include "support.hpp"

namespace ballast::durable {
namespace {

class LeaseContract : public OnEachStore {};

INSTANTIATE_TEST_SUITE_P(, LeaseContract, OnEachStore::kinds(), OnEachStore::name_of);

Grant wait_for_grant(LeaseStore& store, const Bid& bid) {
  const auto limit = std::chrono::steady_clock::now() + long_enough;
  while (std::chrono::steady_clock::now() < limit) {
    if (auto grant = must(store.grant(bid))) return *grant;
    std::this_thread::sleep_for(2ms);
  }
  throw std::runtime_error{"the lease never came free"};
}

TEST_P(LeaseContract, HasOneHolderAtATimeEvenIfRivalsShareAName) {
  const auto store = open();
  const Grant first = must(store->grant(bid())).value();
  EXPECT_EQ(first.token, 1);
  EXPECT_FALSE(must(store->grant(bid())));
  EXPECT_FALSE(must(open()->grant(bid())));
  EXPECT_TRUE(must(store->grant(bid("/other"))));
  EXPECT_TRUE(must(store->renew(first)));

  must(store->release(first));
  EXPECT_FALSE(must(store->renew(first)));
  EXPECT_EQ(must(open()->grant(bid())).value().token, 2);
}

TEST_P(LeaseContract, AFormerHolderCannotTouchItsSuccessor) {
  const auto store = open();
  Grant former = must(store->grant(bid())).value();
  must(store->release(former));
  const Grant successor = must(store->grant(bid())).value();
  former.token = successor.token;  // as after restoring a snapshot
  EXPECT_FALSE(must(store->renew(former)));
  must(store->release(former));
  EXPECT_TRUE(must(store->renew(successor)));
}

TEST_P(LeaseContract, RivalsGetEachTokenOnceAndNeverOverlap) {
  std::atomic<int> inside{0};
  std::mutex mutex;
  std::vector<std::int64_t> tokens;
  const auto take_turns = [&] {
    const auto store = open();
    for (int turn = 0; turn < 5; ++turn) {
      const Grant grant = wait_for_grant(*store, bid());
      EXPECT_EQ(++inside, 1);
      EXPECT_TRUE(must(store->renew(grant)));
      {
        const std::scoped_lock lock{mutex};
        tokens.push_back(grant.token);
      }
      --inside;
      must(store->release(grant));
    }
  };
  std::array<std::future<void>, 4> rivals;
  for (auto& rival : rivals) rival = std::async(std::launch::async, take_turns);
  for (auto& rival : rivals) rival.get();

  ASSERT_EQ(tokens.size(), 20);
  for (std::int64_t next = 1; const std::int64_t token : tokens) EXPECT_EQ(token, next++);
}

TEST_P(LeaseContract, ListsByPrefixAndKeepsNamesAsTheyAre) {
  const auto store = open();
  const std::string odd = "/b '; -- \"%_\xE7\xA7\x9F";
  ASSERT_TRUE(must(store->grant({.name = name + odd, .ttl = 1min, .holder = "10.0.0.1:80 zone b"})));
  must(store->release(must(store->grant(bid("/a"))).value()));
  ASSERT_TRUE(must(store->grant(bid("0"))));

  const std::vector<LeaseRecord> records = must(store->list(name + "/"));
  ASSERT_EQ(records.size(), 2);
  EXPECT_EQ(records[0].name, name + "/a");
  EXPECT_EQ(records[0].highest, 1);
  EXPECT_FALSE(records[0].held);
  EXPECT_EQ(records[1].name, name + odd);
  const LeaseRecord::Held held = records[1].held.value();
  EXPECT_EQ(held.token, 1);
  EXPECT_EQ(held.holder, "10.0.0.1:80 zone b");
  EXPECT_GT(held.time_left, 1min - long_enough);
  EXPECT_LE(held.time_left, 1min);
  EXPECT_GE(must(store->list("")).size(), 3);
}

TEST_P(LeaseContract, RaisingEndsRenewalsButLetsNobodyInEarly) {
  const auto store = open();
  const Grant low = must(store->grant(bid())).value();
  EXPECT_EQ(must(store->raise(name, 1000)), 1000);
  EXPECT_EQ(must(store->raise(name, 5)), 1000);
  EXPECT_FALSE(must(store->renew(low)));
  EXPECT_FALSE(must(store->grant(bid())));
  must(store->release(low));
  EXPECT_EQ(must(store->grant(bid())).value().token, 1001);
}

TEST_P(LeaseContract, RefusesToCountPastTheLastToken) {
  const auto store = open();
  must(store->raise(name, last_token - 1));
  const Grant last = must(store->grant(bid())).value();
  EXPECT_EQ(last.token, last_token);
  must(store->release(last));
  const auto refused = store->grant(bid());
  ASSERT_FALSE(refused);
  EXPECT_TRUE(refused.error().permanent);
}

void check_expiry(LeaseStore& store, const Bid& idle, const Bid& renewed) {
  const auto asked = std::chrono::steady_clock::now();
  const Grant first = must(store.grant(idle)).value();
  const Grant abandoned = must(store.grant({.name = idle.name + "/2", .ttl = 1s})).value();
  const Grant kept = must(store.grant(renewed)).value();

  const Grant second = wait_for_grant(store, idle);
  EXPECT_GE(std::chrono::steady_clock::now() - asked, idle.ttl - 1ms);
  EXPECT_EQ(second.token, first.token + 1);
  EXPECT_FALSE(must(store.renew(first)));
  while (must(store.list(abandoned.name)).at(0).held) std::this_thread::sleep_for(20ms);
  EXPECT_FALSE(must(store.renew(abandoned)));

  const Duration left = must(store.list(renewed.name)).at(0).held.value().time_left;
  EXPECT_TRUE(must(store.renew(kept)));
  EXPECT_GT(must(store.list(renewed.name)).at(0).held.value().time_left, left);
}

// The stores are waited for side by side.
TEST_F(LeaseStores, TheStoreEndsWhatIsNotRenewedAndNoSooner) {
  std::vector<std::future<void>> checks;
  for (const std::string kind : {"SQLITE", "POSTGRES", "ETCD"}) {
    checks.push_back(std::async(std::launch::async, [this, kind] {
      SCOPED_TRACE(kind);
      check_expiry(*must(open_lease_store(location_of(kind), long_enough)), bid("/short", 1500ms),
                   bid("/long"));
    }));
  }
  for (auto& check : checks) check.get();
}

class SqlLeaseContract : public OnEachStore {};

INSTANTIATE_TEST_SUITE_P(, SqlLeaseContract, testing::Values("SQLITE", "POSTGRES"), OnEachStore::name_of);

TEST_P(SqlLeaseContract, AGrantShutsOutEarlierHoldersBeforeAnyWrite) {
  const auto store = open();
  const Grant former = must(store->grant(bid())).value();
  must(store->release(former));
  ASSERT_TRUE(must(store->grant(bid())));

  auto result = EnterFence::Result::admitted;
  ASSERT_FALSE(
      Session(location(), long_enough).transact(sql::Access::write, [&](sql::Connection& connection) {
        result = run_step(connection,
                          EnterFence{.lease = name, .token = former.token, .number = 1, .run_limit = 1s});
      }));
  EXPECT_EQ(result, EnterFence::Result::stale);
}

TEST_F(LeaseStores, AFencedTransactionInPostgresDoesNotHoldUpRenewalsOrWaiters) {
  const auto store = must(open_lease_store(location_of("POSTGRES")));
  const Grant grant = must(store->grant(bid())).value();
  const auto writer = sql::open(location_of("POSTGRES"), 2 * long_enough);
  writer->begin(sql::Access::write);
  ASSERT_EQ(raise_fence(*writer, name, grant.token), grant.token);
  EXPECT_TRUE(must(store->renew(grant)));
  EXPECT_FALSE(must(store->grant(bid())));
}

}  // namespace
}  // namespace ballast::durable
