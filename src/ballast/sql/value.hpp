#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace ballast::sql {

/// Whatever comes from a caller is stored as this, because PostgreSQL refuses text that is not valid in its
/// encoding, and one such value would fail a whole batch.
struct Bytes {
  std::string_view view;
};

/// A parameter. What it views must last until its statement has run.
using Value = std::variant<std::nullptr_t, std::int64_t, std::string_view, Bytes>;

/// The parameters of a statement that applies to many rows at once. Within a column they have one type, and
/// are integers or bytes.
class Batch {
 public:
  Batch(std::initializer_list<std::string_view> columns) : columns_{columns} {}

  void add(std::initializer_list<Value> row) { values_.insert(values_.end(), row); }

  [[nodiscard]] std::span<const std::string_view> columns() const { return columns_; }
  [[nodiscard]] std::size_t size() const { return values_.size() / columns_.size(); }
  [[nodiscard]] std::span<const Value> row(std::size_t index) const {
    return std::span{values_}.subspan(index * columns_.size(), columns_.size());
  }

 private:
  std::vector<std::string_view> columns_;
  std::vector<Value> values_;
};

/// One row of a result. Its columns are integers, truth values (as 0 and 1), text or bytes: cast any other.
struct Row {
  using Cell = std::variant<std::nullptr_t, std::int64_t, std::string>;

  [[nodiscard]] bool is_null(std::size_t column) const { return cells.at(column).index() == 0; }
  /// Zero if it is null.
  [[nodiscard]] std::int64_t integer(std::size_t column) const {
    return is_null(column) ? 0 : std::get<std::int64_t>(cells.at(column));
  }
  /// Of text or bytes. Empty if it is null.
  [[nodiscard]] std::string_view text(std::size_t column) const {
    return is_null(column) ? std::string_view{} : std::get<std::string>(cells.at(column));
  }

  std::vector<Cell> cells;
};

using Rows = std::vector<Row>;
using Numbers = std::vector<std::int64_t>;

}  // namespace ballast::sql
