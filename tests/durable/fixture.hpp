#pragma once

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ballast/durable/digest.hpp"
#include "ballast/durable/schema.hpp"
#include "ballast/sql/connection.hpp"

namespace ballast::test {

using namespace std::chrono_literals;
using sql::Dialect;

/// Only something broken takes this long.
inline constexpr Duration patience = 30s;

/// The URL of a server that tests/servers has started, such as BALLAST_TEST_POSTGRES.
inline std::string server_url(const char* variable) {
  const char* url = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets it
  if (url == nullptr) throw std::runtime_error{std::string{variable} + " is not set: run this through ctest"};
  return url;
}

[[nodiscard]] bool eventually(auto&& holds) {
  const Instant deadline = after(std::chrono::steady_clock::now(), patience);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(2ms);
  }
  return true;
}

/// An empty database: a new SQLite file, or a new schema on the tests' PostgreSQL server.
class Database : Pinned {
 public:
  explicit Database(Dialect dialect) {
    if (dialect == Dialect::sqlite) {
      std::filesystem::create_directory(folder);
      location = "sqlite:" + file.string();
    } else {
      location = server_url("BALLAST_TEST_POSTGRES") + "?application_name=" + name +
                 "&options=-csearch_path%3D" + name;
      connect()->run("CREATE SCHEMA " + name);
    }
  }
  ~Database() {
    own_.reset();
    std::filesystem::remove_all(folder);
  }

  [[nodiscard]] std::unique_ptr<sql::Connection> connect() const { return sql::open(location, patience); }

  /// The test's own connection, for one thread at a time.
  sql::Connection& connection() {
    if (!own_) own_ = connect();
    return *own_;
  }
  sql::Rows run(std::string_view statement, std::initializer_list<sql::Value> values = {}) {
    return connection().run(statement, values);
  }
  std::int64_t number(std::string_view query) { return run(query).at(0).integer(0); }
  std::int64_t count(const std::string& rows) { return number("SELECT count(*) FROM " + rows); }

  /// In PostgreSQL: whether one of this database's connections comes to wait for a lock.
  [[nodiscard]] bool has_waiter() {
    return eventually([&] {
      return count("pg_stat_activity WHERE wait_event_type = 'Lock' AND application_name = '" + name + "'") >
             0;
    });
  }

  const std::string name = "test_" + std::to_string(durable::random_number());
  const std::filesystem::path folder = std::filesystem::temp_directory_path() / ("ballast_" + name);
  const std::filesystem::path file = folder / "store.db";
  std::string location;

 private:
  std::unique_ptr<sql::Connection> own_;
};

/// Each test of a suite that derives from this has a database of its own. See `ON_BOTH_STORES`.
class OnEachStore : public testing::TestWithParam<Dialect> {
 protected:
  Database db{GetParam()};
};

inline std::string name_of_store(const testing::TestParamInfo<Dialect>& info) {
  return info.param == Dialect::sqlite ? "sqlite" : "postgres";
}

/// Matches a function that throws this kind of `sql::Error`, with these words in its message.
inline auto fails_as(sql::Error::Kind kind, const std::string& words = "") {
  return testing::Throws<sql::Error>(
      testing::AllOf(testing::Property(&sql::Error::kind, kind),
                     testing::Property(&sql::Error::what, testing::HasSubstr(words))));
}

}  // namespace ballast::test

#define ON_BOTH_STORES(suite)                                                                        \
  INSTANTIATE_TEST_SUITE_P(On, suite, testing::Values(sql::Dialect::sqlite, sql::Dialect::postgres), \
                           ballast::test::name_of_store)
