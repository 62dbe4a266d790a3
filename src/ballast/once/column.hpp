#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "ballast/durable/digest.hpp"
#include "ballast/once/transaction.hpp"

// What state transitions and versions share: a column of the user's that changes only from an expected value,
// and a log of its changes.

namespace ballast {

/// The names are quoted, so PostgreSQL minds their case.
struct Column {
  /// By default, wherever the connection finds the table.
  std::string schema{};
  std::string table{};
  /// The column that tells the rows apart.
  std::string id = "id";
  std::string column{};
};

/// The value of a row's `id` column: an integer or text.
class RowId {
 public:
  RowId(std::integral auto number)
      : text_{std::to_string(number)}, is_number_{true} {}                        // NOLINT(*-explicit-*)
  RowId(const std::convertible_to<std::string_view> auto& text) : text_{text} {}  // NOLINT(*-explicit-*)

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] sql::Value value() const;

 private:
  std::string text_;
  bool is_number_ = false;
};

enum class [[nodiscard]] Applied : std::uint8_t {
  now,
  already,   ///< The log has this very change, whatever has happened to the row since.
  conflict,  ///< The row has another value, and not through this change.
  no_row,
};

/// The user's own writes, which go with a change. To fail, they throw: a returned error would be lost.
template <class F>
concept Writes = std::is_void_v<std::invoke_result_t<F&>>;

struct LoggedChange {
  std::string from{};
  std::string to{};
  std::string request{};
  std::chrono::sys_time<std::chrono::milliseconds> at{};
};

namespace detail {

class LoggedColumn {
 public:
  struct Step {
    /// Among the changes of one row, the same in a repeat and only then.
    durable::Digest identity;
    sql::Value from;
    sql::Value to;
    std::string_view request;
  };

  /// Throws `std::invalid_argument` for a name that cannot be an identifier.
  LoggedColumn(Column names, Duration ttl);

  Applied change(const Transaction& transaction, const RowId& row, const Step& step,
                 const std::function<void()>& writes) const;
  [[nodiscard]] std::vector<LoggedChange> history(const Transaction& transaction, const RowId& row) const;

 private:
  struct Found {
    bool exists;
    /// Names this column of this row in the log.
    durable::Digest subject;
  };

  [[nodiscard]] Found find(sql::Connection& connection, const RowId& row, sql::Access access) const;

  Column names_;
  Duration ttl_;
  std::string select_;
  std::string update_;
};

}  // namespace detail
}  // namespace ballast
