// The one SQL of both databases, and the facts about each that the store relies on.

#include <fstream>
#include <future>
#include <limits>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "fixture.hpp"

namespace ballast::test {
namespace {

using Kind = sql::Error::Kind;
using Sql = OnEachStore;
ON_BOTH_STORES(Sql);

TEST_P(Sql, ValuesComeBackAsTheyWent) {
  using Limits = std::numeric_limits<std::int64_t>;
  const std::string bytes{"\0\xff'\\x00$1{now}", 14};
  db.run("CREATE TABLE things (n BIGINT, t TEXT, b {bytes})");
  db.run("INSERT INTO things VALUES ($1, $2, $3)", {Limits::min(), "'); -- é", sql::Bytes{bytes}});
  db.run("INSERT INTO things VALUES ($1, $2, $3)", {-1, std::string_view{}, sql::Bytes{}});
  db.run("INSERT INTO things VALUES ($1, $2, $3)", {Limits::max(), nullptr, nullptr});

  const sql::Rows rows = db.run("SELECT n, t, b, n < 0, CAST(-2 AS INTEGER) FROM things ORDER BY n");
  using Cells = std::vector<sql::Row::Cell>;
  ASSERT_EQ(rows.size(), 3);
  EXPECT_TRUE(rows[0].cells == (Cells{Limits::min(), "'); -- é", bytes, 1, -2}));
  EXPECT_TRUE(rows[1].cells == (Cells{-1, "", "", 1, -2}));
  EXPECT_TRUE(rows[2].cells == (Cells{Limits::max(), nullptr, nullptr, 0, -2}));
}

TEST_P(Sql, ParametersGoByTheirNumbers) {
  const sql::Rows rows = db.run("SELECT $2 - $1, {greatest}($1, $2)", {3, 10});
  EXPECT_EQ(rows.at(0).integer(0), 7);
  EXPECT_EQ(rows.at(0).integer(1), 10);
}

TEST_P(Sql, ABatchInsertsUpdatesAndSelects) {
  db.run("CREATE TABLE things (id {bytes} PRIMARY KEY, n BIGINT)");
  sql::Batch batch{"id", "n"};
  const auto run = [&](std::string_view statement) { return db.connection().run_batch(statement, batch); };
  constexpr std::string_view insert =
      "INSERT INTO things SELECT batch.id, batch.n {from batch} WHERE true ON CONFLICT DO NOTHING RETURNING "
      "n";
  EXPECT_TRUE(run(insert).empty());

  batch.add({sql::Bytes{""}, 1});
  batch.add({sql::Bytes{"\xff"}, 20});
  EXPECT_EQ(run(insert).size(), 2);
  EXPECT_TRUE(run(insert).empty());
  run("UPDATE things SET n = things.n + batch.n {from batch} WHERE things.id = batch.id");
  EXPECT_EQ(db.number("SELECT CAST(sum(n) AS BIGINT) FROM things"), 42);
  EXPECT_EQ(run("SELECT 1 FROM things {and batch} WHERE things.n = 2 * batch.n").size(), 2);
}

TEST_P(Sql, OthersSeeOnlyWhatIsCommitted) {
  db.run("CREATE TABLE things (n BIGINT)");
  const auto writer = db.connect();
  for (const bool commits : {false, true}) {
    writer->begin(sql::Access::write);
    writer->run("INSERT INTO things VALUES (1)");
    EXPECT_TRUE(writer->in_transaction());
    EXPECT_EQ(db.count("things"), 0);
    commits ? writer->commit() : writer->roll_back();
    EXPECT_FALSE(writer->in_transaction());
  }
  EXPECT_EQ(db.count("things"), 1);
}

TEST_P(Sql, TheClockIsTheWallsAndMovesWithinATransaction) {
  db.connection().begin(sql::Access::read);
  const std::int64_t first = db.number("SELECT {now}");
  EXPECT_LT(std::abs(first - sql::in_milliseconds(std::chrono::system_clock::now().time_since_epoch())),
            60'000);
  EXPECT_TRUE(eventually([&] { return db.number("SELECT {now}") > first; }));
}

TEST_P(Sql, AWaitForALockEnds) {
  db.run("CREATE TABLE things (n BIGINT PRIMARY KEY)");
  std::unique_ptr<sql::Connection> hasty;
  // On a busy machine, even connecting can take too long for it.
  ASSERT_TRUE(eventually([&] {
    try {
      return (hasty = sql::open(db.location, 200ms)) != nullptr;
    } catch (const sql::Error&) {
      return false;
    }
  }));
  db.connection().begin(sql::Access::write);
  db.run("INSERT INTO things VALUES (1)");
  EXPECT_THROW(
      {
        hasty->begin(sql::Access::write);
        hasty->run("INSERT INTO things VALUES (1)");
      },
      sql::Error);
}

TEST_P(Sql, ARefusedStatementLeavesTheConnectionGood) {
  EXPECT_THAT([&] { db.run("SELECT 1 FROM absent"); }, fails_as(Kind::failed, "absent"));
  EXPECT_EQ(db.number("SELECT 1"), 1);
}

TEST(Location, OneThatCanNeverWorkIsUnusable) {
  const Database db{Dialect::sqlite};
  std::ofstream{db.file} << std::string(4096, 'x');
  for (const std::string& location : std::vector<std::string>{
           "", "orders.db", "mysql://127.0.0.1/orders", "sqlite:", "sqlite::memory:", db.location,
           "sqlite:" + (db.folder / "absent/store.db").string(), "postgres://127.0.0.1/orders?nonsense=1"})
    EXPECT_THAT([&] { std::ignore = sql::open(location); }, fails_as(Kind::unusable)) << location;
}

TEST(Location, IsShownWithoutItsPassword) {
  EXPECT_EQ(sql::shown("postgres://ann:hunter2@127.0.0.1:5/orders?password=hunter2"),
            "postgres://127.0.0.1:5/orders");
  for (const char* odd : {"postgres://ann:hunter2%zz@127.0.0.1/x", "mysql://ann:hunter2@127.0.0.1/x"})
    EXPECT_THAT(sql::shown(odd), testing::Not(testing::HasSubstr("hunter2")));
}

TEST(Sqlite, CommitsAreSyncedInFullToAPrivateFile) {
  Database db{Dialect::sqlite};
  EXPECT_EQ(db.number("PRAGMA synchronous"), 2);
  EXPECT_EQ(db.run("PRAGMA journal_mode").at(0).text(0), "wal");
  using enum std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(db.file).permissions(), owner_read | owner_write);
}

TEST(Sqlite, ATransactionThatReadsFirstCannotWriteAfterAnother) {
  Database db{Dialect::sqlite};
  db.run("CREATE TABLE things (n BIGINT)");
  const auto deferred = db.connect();
  deferred->run("BEGIN");
  deferred->run("SELECT n FROM things");
  db.run("INSERT INTO things VALUES (1)");
  EXPECT_THAT([&] { deferred->run("INSERT INTO things VALUES (2)"); }, fails_as(Kind::failed, "locked"));
}

TEST(Sqlite, AWriterExcludesOtherProcessesUntilItHasCommitted) {
  Database db{Dialect::sqlite};
  db.connection().begin(sql::Access::write);
  const int lock = ::open((db.file.string() + "-lock").c_str(), O_RDONLY | O_CLOEXEC);
  EXPECT_NE(::flock(lock, LOCK_EX | LOCK_NB), 0);
  db.connection().commit();
  EXPECT_EQ(::flock(lock, LOCK_EX | LOCK_NB), 0);
  ::close(lock);
}

TEST(Postgres, InsertOrSelectInOneStatementCanFindNothing) {
  Database db{Dialect::postgres};
  db.run("CREATE TABLE things (n BIGINT PRIMARY KEY)");
  const auto winner = db.connect();
  winner->begin(sql::Access::write);
  winner->run("INSERT INTO things VALUES (1)");
  auto lost = std::async(std::launch::async, [&] {
    return db.connect()->run(
        "WITH made AS (INSERT INTO things VALUES (1) ON CONFLICT DO NOTHING RETURNING n)"
        " SELECT n FROM made UNION ALL SELECT n FROM things");
  });
  ASSERT_TRUE(db.has_waiter());
  winner->commit();
  EXPECT_TRUE(lost.get().empty());
}

TEST(Postgres, ATablePartitionedByTimeCannotHaveUniqueKeys) {
  Database db{Dialect::postgres};
  EXPECT_THAT(
      [&] { db.run("CREATE TABLE things (id BYTEA PRIMARY KEY, at BIGINT) PARTITION BY RANGE (at)"); },
      fails_as(Kind::failed, "must include all partitioning columns"));
}

TEST(Postgres, ItsOwnNowStandsStillWithinATransaction) {
  Database db{Dialect::postgres};
  constexpr std::string_view now = "SELECT (date_part('epoch', now()) * 1000)::bigint";
  db.connection().begin(sql::Access::read);
  const std::int64_t first = db.number(now);
  ASSERT_TRUE(eventually([&] { return db.number("SELECT {now}") > first + 1; }));
  EXPECT_EQ(db.number(now), first);
}

TEST(Postgres, CommitsAreSynchronousAndReadCommittedWhateverTheDefaults) {
  const Database db{Dialect::postgres};
  const auto connection = sql::open(
      db.location + "%20-csynchronous_commit%3Doff%20-cdefault_transaction_isolation%3Dserializable",
      patience);
  connection->begin(sql::Access::write);
  EXPECT_EQ(connection->run("SHOW synchronous_commit").at(0).text(0), "on");
  EXPECT_EQ(connection->run("SHOW transaction_isolation").at(0).text(0), "read committed");
}

}  // namespace
}  // namespace ballast::test
