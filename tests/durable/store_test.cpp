// The schema, and the store's thread: group commit, presence, outages and other processes.

#include "ballast/durable/store.hpp"

#include <array>
#include <atomic>
#include <functional>
#include <future>
#include <latch>

#include <sys/wait.h>
#include <unistd.h>

#include "ballast/durable/keys/claim.hpp"
#include "steps.hpp"

namespace ballast::test {
namespace {

using durable::Verdict;

/// Starts `work` in four processes at once, and returns in how many it succeeded. SQLite forbids a connection
/// to be open across a fork.
int in_four_processes(const std::function<bool()>& work) {
  std::array<int, 2> gate{};
  if (::pipe(gate.data()) != 0) return 0;
  std::array<pid_t, 4> children{};
  for (pid_t& child : children) {
    child = ::fork();
    if (child != 0) continue;
    ::close(gate[1]);
    char none = 0;
    ::_exit(::read(gate[0], &none, 1) == 0 && [&]() noexcept { return work(); }() ? 0 : 1);
  }
  for (const int end : gate) ::close(end);
  return static_cast<int>(std::ranges::count_if(children, [](pid_t child) {
    int status = 1;
    return child > 0 && ::waitpid(child, &status, 0) == child && status == 0;
  }));
}

bool succeeded(const std::optional<durable::Failure>& failure) {
  if (failure) std::cerr << failure->message << '\n';
  return !failure;
}

using Schema = OnEachStore;
ON_BOTH_STORES(Schema);

TEST_P(Schema, ProcessesThatStartTogetherInstallItOnce) {
  EXPECT_EQ(in_four_processes([&] { return succeeded(durable::Session{db.location, patience}.connect()); }),
            4);
  EXPECT_EQ(db.count("ballast_secret"), 1);
}

TEST_P(Schema, ANewerOneIsRefusedAndLeftAlone) {
  durable::install_schema(db.connection());
  db.run("UPDATE ballast_schema SET version = 99");
  EXPECT_THAT([&] { const durable::Store store(db.location, {}); },
              testing::AllOf(fails_as(sql::Error::Kind::unusable, "version 99"),
                             fails_as(sql::Error::Kind::unusable, "upgrade Ballast")));
  EXPECT_EQ(db.number("SELECT max(version) FROM ballast_schema"), 99);
}

TEST_P(Schema, AFailedInstallationLeavesNothing) {
  db.run("CREATE TABLE ballast_fences (mine BIGINT)");
  EXPECT_THAT([&] { durable::install_schema(db.connection()); },
              fails_as(sql::Error::Kind::failed, "ballast_fences"));
  db.run("DROP TABLE ballast_fences");
  durable::install_schema(db.connection());
  EXPECT_EQ(db.count("ballast_keys"), 0);
}

using Processes = OnEachStore;
ON_BOTH_STORES(Processes);

TEST_P(Processes, FourThatClaimTheSameKeysHaveOneWinnerForEachAndNoError) {
  constexpr int keys = 1000;
  constexpr int group = 10;
  db.connect()->run("CREATE TABLE wins (name TEXT)");
  const auto claim_group = [](sql::Connection& connection, int from) {
    std::vector<durable::ClaimKey> steps;
    std::vector<durable::ClaimKey*> all;
    steps.reserve(group);
    for (int key = from; key < from + group; ++key)
      all.push_back(&steps.emplace_back(durable::ClaimKey{.key = run_of(use_of(std::to_string(key)))}));
    std::ranges::rotate(all, all.begin() + (::getpid() % group));
    durable::ClaimKey::run(connection, all);
    for (const durable::ClaimKey& step : steps) {
      if (step.result.verdict == Verdict::claimed)
        connection.run("INSERT INTO wins VALUES ($1)", {step.key->use.name.key});
    }
  };
  const auto claim_all = [&] {
    durable::Session session{db.location, patience};
    for (int from = 0; from < keys; from += group) {
      if (!succeeded(session.transact(sql::Access::write, [&](auto& in) { claim_group(in, from); })))
        return false;
    }
    return true;
  };
  EXPECT_EQ(in_four_processes(claim_all), 4);
  EXPECT_EQ(db.count("wins"), keys);
  EXPECT_EQ(db.number("SELECT count(DISTINCT name) FROM wins"), keys);
}

class StoreThread : public OnEachStore {
 protected:
  durable::Answer<durable::Claimed> claim(const std::string& key) {
    return durable::await<durable::Claimed>(
        [&](auto told) { claim_key(*store, use_of(key), std::move(told)); });
  }
  static auto complete(durable::Claim& claim) {
    return durable::await<std::optional<durable::Message>>(
        [&](auto told) { claim.complete({.body = "paid"}, std::move(told)); });
  }
  /// Claims the key, and drops the claim.
  Verdict verdict_on(const std::string& key) { return claim(key).value().finding.verdict; }

  std::atomic<int> outages{0};
  std::atomic<int> recoveries{0};
  std::optional<durable::Store> store{
      std::in_place, db.location,
      durable::Store::Options{
          .on_change = [this](const auto* failure) { ++(failure ? outages : recoveries); },
          .patience = patience}};
};
ON_BOTH_STORES(StoreThread);

TEST_P(StoreThread, StepsThatWaitTogetherShareOneTransaction) {
  std::latch busy{1};
  std::latch submitted{1};
  std::latch answered{64};
  std::atomic<int> claimed{0};
  const auto hold_up = [&](sql::Connection&) {
    busy.count_down();
    submitted.wait();
    return 0;
  };
  store->submit(sql::Access::read, hold_up, nullptr);
  busy.wait();
  for (int key = 0; key < 64; ++key) {
    store->submit(durable::ClaimKey{.key = run_of(use_of(std::to_string(key)))}, [&](auto found) {
      if (found && found->verdict == Verdict::claimed) ++claimed;
      answered.count_down();
    });
  }
  submitted.count_down();
  answered.wait();
  EXPECT_EQ(claimed, 64);
  EXPECT_EQ(db.count("ballast_keys"), 64);
  EXPECT_EQ(store->status().transactions, 2);
  store.reset();
}

TEST_P(StoreThread, ADroppedClaimFreesItsKeyOnlyIfItHadNotStarted) {
  EXPECT_EQ(verdict_on("k"), Verdict::claimed);
  ASSERT_TRUE(eventually([&] { return db.count("ballast_keys") == 0; }));
  EXPECT_TRUE(claim("k").value().claim.start(std::chrono::steady_clock::now()));
  EXPECT_TRUE(eventually([&] { return verdict_on("k") == Verdict::unknown; }));
}

TEST_P(StoreThread, AClaimHasALivingOwnerAndCannotStartAfterALongPause) {
  durable::Claimed held = claim("k").value();
  EXPECT_EQ(verdict_on("k"), Verdict::in_progress);
  EXPECT_FALSE(held.claim.start(std::chrono::steady_clock::now() + durable::Presence::lasts));
}

TEST_P(StoreThread, ClosingFinishesTheWorkAndEndsThePresence) {
  claim("k").value().claim.complete({.body = "paid"}, nullptr);
  store.reset();
  EXPECT_EQ(db.count("ballast_keys WHERE expires > 0"), 1);
  EXPECT_EQ(db.count("ballast_owners"), 0);
}

TEST_P(StoreThread, ATaskThatThrowsIsUndoneAndHarmsNoOther) {
  const auto answer = store->run(sql::Access::write, [](sql::Connection& connection) -> int {
    connection.run("DELETE FROM ballast_secret");
    throw std::runtime_error{"no luck"};
  });
  EXPECT_THAT(answer.error().message, testing::HasSubstr("no luck"));
  EXPECT_EQ(db.count("ballast_secret"), 1);
  EXPECT_EQ(verdict_on("k"), Verdict::claimed);
}

TEST_P(StoreThread, AResultThatCouldNotBeStoredIsStoredAfterTheOutage) {
  durable::Claimed held = claim("k").value();
  db.run("ALTER TABLE ballast_keys RENAME TO away");
  EXPECT_FALSE(complete(held.claim));
  EXPECT_FALSE(claim("other"));
  EXPECT_GE(outages, 1);
  db.run("ALTER TABLE away RENAME TO ballast_keys");
  ASSERT_TRUE(
      eventually([&] { return db.count("ballast_keys WHERE expires > 0") == 1 && recoveries == outages; }));
  EXPECT_EQ(claim("k").value().finding.reply.body, "paid");
  EXPECT_EQ(verdict_on("other"), Verdict::claimed);
}

class KilledConnection : public StoreThread {
 protected:
  /// Returns when the connections that meet the condition have ended.
  void kill(const std::string& condition) {
    const sql::Rows killed =
        db.run("SELECT pg_terminate_backend(pid, $1) FROM pg_stat_activity WHERE application_name = $2 AND " +
                   condition,
               {sql::in_milliseconds(patience), db.name});
    ASSERT_FALSE(killed.empty());
  }
};
INSTANTIATE_TEST_SUITE_P(On, KilledConnection, testing::Values(Dialect::postgres), name_of_store);

TEST_P(KilledConnection, IsReplacedWithoutFailingTheNextStep) {
  durable::Claimed held = claim("k").value();
  kill("pid <> pg_backend_pid()");
  EXPECT_TRUE(complete(held.claim));
  EXPECT_EQ(verdict_on("k"), Verdict::replay);
}

TEST_P(KilledConnection, InMidTransactionHasItsStepsRunOnce) {
  const auto blocker = db.connect();
  blocker->begin(sql::Access::write);
  blocker->run("LOCK ballast_keys");
  auto claimed = std::async(std::launch::async, [&] { return claim("k"); });
  ASSERT_TRUE(db.has_waiter());
  kill("wait_event_type = 'Lock'");
  blocker->commit();
  EXPECT_EQ(claimed.get().value().finding.verdict, Verdict::claimed);
}

TEST_P(KilledConnection, DuringTheCommitOfAClaimLeavesTheKeyFree) {
  db.run(
      "CREATE FUNCTION die() RETURNS trigger LANGUAGE plpgsql AS"
      " 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(10); RETURN NULL; END'");
  db.run(
      "CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON ballast_keys DEFERRABLE INITIALLY DEFERRED"
      " FOR EACH ROW EXECUTE FUNCTION die()");
  EXPECT_TRUE(claim("k").error().perhaps_stored);
  db.run("DROP TRIGGER at_commit ON ballast_keys");
  ASSERT_TRUE(eventually([&] { return !store->status().failure; }));
  EXPECT_EQ(verdict_on("k"), Verdict::claimed);
}

}  // namespace
}  // namespace ballast::test
