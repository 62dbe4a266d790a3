#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

#include <sqlite3.h>

#include "ballast/once/transaction.hpp"

/// Stands for whatever a program already uses to reach SQLite. Ballast needs only its handle.
class Database {
 public:
  /// A private, temporary database.
  explicit Database(const std::string& tables) {
    sqlite3* opened = nullptr;
    sqlite3_open("", &opened);
    handle_.reset(opened);
    run(tables);
    ballast::install_tables(handle());
  }

  [[nodiscard]] sqlite3* handle() const { return handle_.get(); }

  /// Returns the number that the statement selects, if it selects one.
  std::int64_t run(const std::string& statement) const {
    std::int64_t number = 0;
    const auto keep = [](void* into, int /*count*/, char** cells, char** /*names*/) {
      *static_cast<std::int64_t*>(into) = std::stoll(cells[0]);
      return 0;
    };
    if (sqlite3_exec(handle(), statement.c_str(), keep, &number, nullptr) != SQLITE_OK)
      throw std::runtime_error{sqlite3_errmsg(handle())};
    return number;
  }

  /// Commits what `work` does, unless it throws.
  auto transact(auto work) const {
    run("BEGIN IMMEDIATE");
    try {
      auto result = work(ballast::Transaction{handle()});
      run("COMMIT");
      return result;
    } catch (...) {
      sqlite3_exec(handle(), "ROLLBACK", nullptr, nullptr, nullptr);
      throw;
    }
  }

 private:
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> handle_{nullptr, &sqlite3_close};
};
