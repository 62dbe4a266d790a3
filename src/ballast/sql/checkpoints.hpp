#pragma once

#include "ballast/sql/connection.hpp"

namespace ballast::sql {

/// Moves SQLite's log into its file, in place of SQLite's own rule.
///
/// Every writer waits for a checkpoint. Rare ones write less in all, because they write each page once, but
/// they take longer, and more so as the tables grow. So the interval follows the time that they take.
class Checkpoints : Pinned {
 public:
  explicit Checkpoints(sqlite3* database);

  /// Call it before a transaction that writes, so that the callers of the last one need not wait.
  void run_if_due();

 private:
  static constexpr int shortest_interval = 400;
  static constexpr int longest_interval = 4000;

  sqlite3* database_;
  int logged_ = 0;  // these two are in pages
  int interval_ = shortest_interval;
};

}  // namespace ballast::sql
