#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

#include "ballast/core/pinned.hpp"
#include "ballast/core/time.hpp"
#include "ballast/sql/value.hpp"

// NOLINTBEGIN(readability-identifier-naming): the drivers' own names
struct pg_conn;
struct sqlite3;
// NOLINTEND(readability-identifier-naming)

namespace ballast::sql {

class Error : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    disconnected,  ///< A new connection may work at once.
    conflict,      ///< The server undid the transaction in favour of another.
    failed,        ///< It timed out, the disk is full, or the statement was refused.
    unusable,      ///< Waiting will not help: the location or the schema is wrong.
  };

  /// The message never holds a password.
  Error(Kind kind, const std::string& message) : std::runtime_error{message}, kind_{kind} {}

  [[nodiscard]] Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

enum class Dialect : std::uint8_t { sqlite, postgres };
enum class Access : std::uint8_t { read, write };

/// A blocking connection to SQLite or PostgreSQL, for one thread at a time. Everything throws `Error`.
///
/// A statement is written once for both. Its parameters are `$1`, `$2` and so on, and these words stand for
/// what differs:
///   {now}          the store's time, in milliseconds since 1970
///   {bytes}        the type of a column of bytes
///   {greatest}     the function that gives its largest argument
///   {or fail}      after INSERT, spares SQLite a copy of each page for undoing this statement alone
///   {for update}   locks the selected rows
///   {skip locked}  the same, but passes over those that are locked
///   {from batch}   in an INSERT ... SELECT or an UPDATE, the source of `batch.COLUMN`
///   {and batch}    the same after the last table of a SELECT
class Connection : Pinned {
 public:
  virtual ~Connection() = default;

  [[nodiscard]] virtual Dialect dialect() const = 0;

  virtual Rows run(std::string_view statement, std::span<const Value> values) = 0;
  Rows run(std::string_view statement, std::initializer_list<Value> values = {}) {
    return run(statement, std::span{values});
  }
  /// PostgreSQL runs it once on arrays, and SQLite once for each row.
  virtual Rows run_batch(std::string_view statement, const Batch& batch) = 0;
  /// The same for an INSERT or an UPDATE that sets `column`, named as TABLE.COLUMN, to the batch's integer of
  /// that name. Returns the integers that were written.
  virtual Numbers write_batch(std::string_view statement, const Batch& batch, std::string_view column) = 0;

  /// In SQLite, a transaction that writes waits until it is the only one.
  virtual void begin(Access access) = 0;
  /// On return, the transaction survives a loss of power.
  virtual void commit() = 0;
  virtual void roll_back() noexcept = 0;
  [[nodiscard]] virtual bool in_transaction() const = 0;
};

/// The longest that a connection of our own waits for its server or for a lock.
inline constexpr Duration usual_patience = std::chrono::seconds{4};

/// Opens `sqlite:PATH`, creating the file if need be, or `postgres://…` as libpq reads it.
[[nodiscard]] std::unique_ptr<Connection> open(std::string_view location, Duration patience = usual_patience);

/// Works through a user's connection, which keeps its own settings and must outlive the result.
[[nodiscard]] std::unique_ptr<Connection> borrow(sqlite3* connection);
[[nodiscard]] std::unique_ptr<Connection> borrow(pg_conn* connection);

/// A location as it may appear in logs: without credentials or options.
[[nodiscard]] std::string shown(std::string_view location);

[[nodiscard]] constexpr std::int64_t in_milliseconds(Duration span) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(span).count();
}

}  // namespace ballast::sql
