// What the library does within a user's own transaction.

#include <functional>
#include <future>
#include <variant>

#include <libpq-fe.h>
#include <sqlite3.h>

#include "ballast/once.hpp"
#include "fixture.hpp"

namespace ballast::test {
namespace {

/// A connection as a user opens it.
class User {
 public:
  User(const Database& db, Dialect dialect) {
    if (dialect == Dialect::sqlite) {
      sqlite3* opened = nullptr;
      sqlite3_open(db.file.c_str(), &opened);
      sqlite3_busy_timeout(opened, static_cast<int>(sql::in_milliseconds(patience)));
      handle_ = std::shared_ptr<sqlite3>{opened, sqlite3_close};
    } else {
      handle_ = std::shared_ptr<PGconn>{PQconnectdb(db.location.c_str()), PQfinish};
    }
  }

  void install() const {
    std::visit([](const auto& handle) { install_tables(handle.get()); }, handle_);
  }
  [[nodiscard]] Transaction transaction() const {
    return std::visit([](const auto& handle) { return Transaction{handle.get()}; }, handle_);
  }
  void run(std::string_view statement) const {
    std::visit([](const auto& handle) { return sql::borrow(handle.get()); }, handle_)->run(statement);
  }
  [[nodiscard]] Transaction begin(const std::string& isolation = "READ COMMITTED") const {
    run(handle_.index() == 0 ? "BEGIN IMMEDIATE" : "BEGIN ISOLATION LEVEL " + isolation);
    return transaction();
  }
  auto commit(auto&& work) const {
    auto result = work(begin());
    run("COMMIT");
    return result;
  }
  void debit() const { run("UPDATE accounts SET balance = balance - 10"); }

 private:
  std::variant<std::shared_ptr<sqlite3>, std::shared_ptr<PGconn>> handle_;
};

class OwnTransaction : public OnEachStore {
 protected:
  OwnTransaction() {
    user.install();
    user.run("CREATE TABLE accounts (id INTEGER PRIMARY KEY, balance BIGINT, state TEXT, version INTEGER)");
    user.run("INSERT INTO accounts VALUES (7, 100, 'pending', 5)");
  }

  std::int64_t balance() { return db.number("SELECT balance FROM accounts"); }
  [[nodiscard]] Once<int> pay(const Transaction& in, const User& by) const {
    return keys.once(in, "k", {7, 10}, [&] { return by.debit(), 42; });
  }
  Applied move(const Transition& transition) {
    return user.commit(
        [&](const Transaction& in) { return states.move(in, transition, [&] { user.debit(); }); });
  }
  Applied apply(const Edit& given) {
    return user.commit(
        [&](const Transaction& in) { return versions.apply(in, given, [&] { user.debit(); }); });
  }

  /// Each way to debit once, which says whether it did.
  using Way = std::function<bool(const Transaction&, const std::function<void()>&)>;
  std::vector<Way> ways() {
    return {[&](auto& in, auto& writes) { return !keys.once(in, "k", {1}, writes).replayed(); },
            [&](auto& in, auto& writes) {
              return states.move(in, {7, "pending", "paid"}, writes) == Applied::now;
            },
            [&](auto& in, auto& writes) { return versions.apply(in, edit, writes) == Applied::now; }};
  }

  const User user{db, GetParam()};
  const Keys keys{{.name = "pay"}};
  const States states{{.table = "accounts", .column = "state"}};
  const Versions versions{{.table = "accounts", .column = "version"}};
  const Edit edit{7, 5, "first"};
};
ON_BOTH_STORES(OwnTransaction);

TEST_P(OwnTransaction, OneMustBeOpenAndStayOpen) {
  EXPECT_THROW(std::ignore = user.transaction(), std::logic_error);
  const Transaction ended = user.begin();
  EXPECT_THROW(user.install(), std::logic_error);
  user.run("COMMIT");
  EXPECT_THROW(std::ignore = pay(ended, user), std::logic_error);
  EXPECT_THROW(check_fence(ended, "primary", 1), std::logic_error);
  EXPECT_THROW(std::ignore = keys.once(user.begin(), "k", {1}, [&] { user.run("ROLLBACK"); }),
               std::logic_error);
  EXPECT_EQ(balance(), 100);
  EXPECT_EQ(db.count("ballast_keys"), 0);
}

TEST_P(OwnTransaction, AKeyIsStoredWithItsEffectOrNotAtAll) {
  EXPECT_EQ(pay(user.begin(), user).value(), 42);
  user.run("ROLLBACK");
  for (const bool replayed : {false, true}) {
    const Once<int> result = user.commit([&](const Transaction& in) { return pay(in, user); });
    EXPECT_EQ(result.value(), 42);
    EXPECT_EQ(result.replayed(), replayed);
  }
  EXPECT_EQ(balance(), 90);
  EXPECT_EQ(keys.once(Store{db.location, {.timeout = patience}}, "k", {7, 10}, [] { return 0; }).value(), 42);
  EXPECT_EQ(keys.once(user.begin(), "k", {7, 11}, [] {}).error().reason, OnceReason::key_mismatch);
}

TEST_P(OwnTransaction, AUserWhoCatchesAnExceptionAndCommitsStoresNeitherHalf) {
  for (const Way& way : ways()) {
    const std::int64_t before = balance();
    const auto fail_half_way = [&] { user.debit(), user.run("SELECT 1 FROM absent"); };
    EXPECT_THROW(way(user.begin(), fail_half_way), sql::Error);
    user.run("UPDATE accounts SET balance = balance + 1");
    user.run("COMMIT");
    EXPECT_EQ(balance(), before + 1);
    EXPECT_TRUE(user.commit([&](const Transaction& in) { return way(in, [] {}); }));
  }
}

TEST_P(OwnTransaction, ARunThatDidNothingIsUndoneAndAnInnerOneStands) {
  const Transaction in = user.begin();
  EXPECT_TRUE(keys.once(in, "k", {7, 10}, [&](ballast::Run& run) { user.debit(), run.did_nothing(); }));
  EXPECT_EQ(keys.once(in, "outer", {1}, [&] { return pay(in, user).value(); }).value(), 42);
  user.run("COMMIT");
  EXPECT_EQ(balance(), 90);
  EXPECT_EQ(db.count("ballast_keys WHERE expires > 0"), 2);
}

TEST_P(OwnTransaction, OfSeveralConnectionsOneHasTheEffect) {
  for (const Way& way : ways()) {
    std::vector<std::future<bool>> rivals(4);
    for (auto& done : rivals) {
      done = std::async(std::launch::async, [&] {
        const User rival{db, GetParam()};
        return rival.commit([&](const Transaction& in) { return way(in, [&] { rival.debit(); }); });
      });
    }
    EXPECT_EQ(std::ranges::count_if(rivals, &std::future<bool>::get), 1);
  }
  EXPECT_EQ(balance(), 70);
}

TEST_P(OwnTransaction, TheFenceRefusesALowerTokenThanOneThatWasCommitted) {
  check_fence(user.begin(), "primary", 40);
  user.run("ROLLBACK");
  check_fence(user.begin(), "primary", 34);
  user.run("COMMIT");
  const Transaction in = user.begin();
  check_fence(in, "primary", 34);
  check_fence(in, "other", 1);
  EXPECT_THAT(
      [&] { check_fence(in, "primary", 33); },
      testing::ThrowsMessage<StaleToken>(testing::StrEq("primary: stale-token: 33 is lower than 34")));
  EXPECT_THROW(check_fence(in, "unused", 0), std::invalid_argument);
}

TEST_P(OwnTransaction, ATransitionIsKnownAfterTheStateHasMovedBack) {
  EXPECT_EQ(move({7, "paid", "shipped"}), Applied::conflict);
  EXPECT_EQ(move({8, "pending", "paid"}), Applied::no_row);
  EXPECT_EQ(move({7, "pending", "paid", "first"}), Applied::now);
  EXPECT_EQ(move({7, "pending", "paid", "second"}), Applied::conflict);
  EXPECT_EQ(move({7, "paid", "pending"}), Applied::now);
  EXPECT_EQ(move({7, "pending", "paid", "first"}), Applied::already);
  EXPECT_EQ(move({"007", "pending", "paid", "first"}), Applied::already);
  EXPECT_EQ(move({7, "pending", "paid", "second"}), Applied::now);
  EXPECT_EQ(move({7, "paid", "pending"}), Applied::already);
  EXPECT_EQ(balance(), 70);

  std::string log;
  for (const LoggedChange& change : states.history(user.begin(), 7))
    log += change.from + '>' + change.to + ':' + change.request + ' ';
  EXPECT_EQ(log, "pending>paid:first paid>pending: pending>paid:second ");
}

template <class E>
concept Applies = requires(const Versions& versions, const Transaction& in, void (&writes)()) {
  versions.apply(in, std::declval<E>(), writes);
};
static_assert(Applies<const Edit&> && !Applies<Edit> && !std::is_move_assignable_v<Edit>);
static_assert(!Writes<bool (*)()>);

TEST_P(OwnTransaction, AnEditTellsItsOwnChangeFromAnothers) {
  EXPECT_EQ(apply(edit), Applied::now);
  EXPECT_EQ(apply(edit), Applied::already);
  EXPECT_EQ(apply({7, 6, "first"}), Applied::already) << "even with a version that was read again";
  EXPECT_EQ(apply({7, 5, "second"}), Applied::conflict);
  EXPECT_EQ(apply({7, 6, "second"}), Applied::now);
  EXPECT_EQ(apply(edit), Applied::already);
  EXPECT_EQ(apply({8, 5, "first"}), Applied::no_row);
  EXPECT_EQ(db.number("SELECT version FROM accounts"), 7);
  EXPECT_EQ(balance(), 80);
  EXPECT_THROW(Edit(7, 5, ""), std::invalid_argument);
}

TEST_P(OwnTransaction, OnlyTheLogOfEditsExpiresAndALateRepeatIsThenAConflict) {
  ASSERT_EQ(apply(edit), Applied::now);
  ASSERT_EQ(move({7, "pending", "paid"}), Applied::now);
  db.run("UPDATE ballast_changes SET expires = expires - $1", {sql::in_milliseconds(24h * 3650)});
  EXPECT_FALSE(user.commit(remove_expired));
  EXPECT_EQ(apply(edit), Applied::conflict);
  EXPECT_EQ(move({7, "pending", "paid"}), Applied::already);
}

TEST_P(OwnTransaction, NamesStayIdentifiersAndValuesStayValues) {
  user.run(R"(CREATE TABLE "Order; --" ("select" TEXT, "it's ?" TEXT))");
  user.run(R"(INSERT INTO "Order; --" VALUES ('a''', 'new'), ('twin', 'new'), ('twin', 'new'))");
  const std::string schema = GetParam() == Dialect::sqlite ? "main" : db.name;
  const States odd{{.schema = schema, .table = "Order; --", .id = "select", .column = "it's ?"}};
  const Transaction in = user.begin();
  EXPECT_EQ(odd.move(in, {"' OR ''='", "new", "done"}), Applied::no_row);
  EXPECT_EQ(odd.move(in, {"a'", "new", "'{now}$1"}), Applied::now);
  EXPECT_EQ(odd.move(in, {"a'", "'{now}$1", "done"}), Applied::now);
  EXPECT_THROW(std::ignore = odd.move(in, {"twin", "new", "done"}), std::logic_error);
  EXPECT_THROW(std::ignore = States({.table = "accounts", .id = "typo", .column = "state"})
                                 .move(in, {"typo", "pending", "paid"}),
               sql::Error);
  for (const char* name : {"", "a\"b", "{now}", "a$1"})
    EXPECT_THROW(States({.table = name, .column = "state"}), std::invalid_argument);
}

TEST_P(OwnTransaction, ATokenIsSpentOnlyIfTheTransactionCommits) {
  const Tokens forms{{.name = "order"}};
  const std::string token = user.commit([&](const Transaction& in) { return forms.issue(in); });
  EXPECT_TRUE(forms.spend(user.begin(), token));
  user.run("ROLLBACK");
  EXPECT_TRUE(forms.spend(user.begin(), token));
  user.run("COMMIT");
  EXPECT_EQ(forms.spend(user.begin(), token).error().reason, OnceReason::token_used);
}

using OwnPostgres = OwnTransaction;
INSTANTIATE_TEST_SUITE_P(On, OwnPostgres, testing::Values(Dialect::postgres), name_of_store);

TEST_P(OwnPostgres, AnOldSnapshotIsAConflictAndNeverASecondEffect) {
  const Tokens forms{{.name = "order"}};
  const std::string token = user.commit([&](const Transaction& in) { return forms.issue(in); });
  std::vector<Way> all = ways();
  all.emplace_back([&](auto& in, auto& /*writes*/) { return forms.spend(in, token).has_value(); });
  const User late{db, GetParam()};
  for (const Way& way : all) {
    const Transaction old = late.begin("REPEATABLE READ");
    late.run("SELECT 1 FROM accounts");
    EXPECT_TRUE(user.commit([&](const Transaction& in) { return way(in, [] {}); }));
    EXPECT_THAT([&] { way(old, [] { FAIL(); }); }, fails_as(sql::Error::Kind::conflict));
    late.run("ROLLBACK");
    EXPECT_FALSE(way(late.begin("REPEATABLE READ"), [] { FAIL(); }));
    late.run("ROLLBACK");
  }
}

TEST_P(OwnPostgres, AnOldSnapshotDoesNotHideAHigherToken) {
  const User late{db, GetParam()};
  check_fence(user.begin(), "primary", 33);
  user.run("COMMIT");
  const Transaction old = late.begin("REPEATABLE READ");
  late.run("SELECT 1 FROM ballast_fences");
  check_fence(user.begin(), "primary", 34);
  user.run("COMMIT");
  EXPECT_THAT([&] { check_fence(old, "primary", 33); }, fails_as(sql::Error::Kind::conflict));
}

TEST_P(OwnPostgres, ANewHolderWaitsForTheOldOnesTransaction) {
  check_fence(user.begin(), "primary", 33);
  auto next =
      std::async(std::launch::async, [&] { check_fence(User{db, GetParam()}.begin(), "primary", 34); });
  EXPECT_TRUE(db.has_waiter());
  user.run("COMMIT");
  next.get();
}

TEST_P(OwnPostgres, RowsMayBeUuidsAndStatesAnEnum) {
  user.run("CREATE TYPE stage AS ENUM ('new', 'done')");
  user.run("CREATE TABLE jobs (id UUID PRIMARY KEY, state stage)");
  user.run("INSERT INTO jobs VALUES ('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'new')");
  const States jobs{{.table = "jobs", .column = "state"}};
  const Transaction in = user.begin();
  EXPECT_EQ(jobs.move(in, {"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "new", "done"}), Applied::now);
  EXPECT_EQ(jobs.move(in, {"A0EEBC999C0B4EF8BB6D6BB9BD380A11", "new", "done"}), Applied::already);
}

}  // namespace
}  // namespace ballast::test
