#pragma once

#include <string>
#include <vector>

#include "ballast/sql/libpq.hpp"
#include "ballast/sql/value.hpp"

// Values as PostgreSQL's protocol carries them.

namespace ballast::sql::postgres {

/// The arrays that libpq takes.
class Parameters {
 public:
  explicit Parameters(std::span<const Value> values);
  /// An array for each column.
  explicit Parameters(const Batch& batch);

  [[nodiscard]] int count() const { return static_cast<int>(types.size()); }

  std::vector<Oid> types;
  std::vector<const char*> starts;
  std::vector<int> lengths;
  std::vector<int> formats;

 private:
  void add(Oid type, std::string content, bool is_null = false);

  std::vector<std::string> contents_;  // reserved whole, so that they never move
};

/// Of a result in binary format.
[[nodiscard]] Rows rows_of(const PGresult& result);

}  // namespace ballast::sql::postgres
