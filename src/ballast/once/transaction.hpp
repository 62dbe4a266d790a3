#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string_view>

#include "ballast/sql/connection.hpp"

namespace ballast {

/// Creates Ballast's tables beside the user's, or brings them up to date. Call it at start-up, outside any
/// transaction. Throws `sql::Error`.
void install_tables(sqlite3* connection);
void install_tables(pg_conn* connection);

/// The transaction that a user's connection has open. The user begins and ends it; what Ballast writes in it
/// is stored or undone with the rest. Whatever takes one throws `std::logic_error` if no transaction is open,
/// and `sql::Error` if the database refuses, after which the user should roll back.
class Transaction {
 public:
  explicit Transaction(sqlite3* connection) : Transaction{sql::borrow(connection)} {}
  explicit Transaction(pg_conn* connection) : Transaction{sql::borrow(connection)} {}

  /// For the rest of the library.
  [[nodiscard]] sql::Connection& connection() const;

 private:
  explicit Transaction(std::unique_ptr<sql::Connection> connection);

  std::unique_ptr<sql::Connection> connection_;
};

class StaleToken : public std::runtime_error {
 public:
  StaleToken(std::string_view lease, std::int64_t token, std::int64_t highest);

  [[nodiscard]] std::int64_t highest() const { return highest_; }

 private:
  std::int64_t highest_;
};

/// Throws `StaleToken` if this database has seen a higher token of `lease`. Otherwise no holder of another
/// token passes this check until the transaction ends.
void check_fence(const Transaction& transaction, std::string_view lease, std::int64_t token);

/// Removes a few hundred of Ballast's expired rows, for a database that no `Store` has open. Returns whether
/// more are waiting.
bool remove_expired(const Transaction& transaction);

}  // namespace ballast
