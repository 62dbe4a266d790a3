#pragma once

#include <cstdint>

#include "ballast/sql/connection.hpp"

namespace ballast::sql {

/// SQLite has no server to judge expiry, and the wall clock can be stepped. So the time is that since the
/// host started, plus an offset that the first connection after each start takes from the wall clock and
/// stores.
class HostClock {
 public:
  /// May write, in the transaction that is open or else in one of its own.
  explicit HostClock(Connection& connection);

  [[nodiscard]] std::int64_t now() const;

 private:
  std::int64_t offset_ = 0;
};

}  // namespace ballast::sql
