#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "ballast/sql/connection.hpp"

namespace ballast {
namespace durable {
class Store;
}

struct StoreOptions {
  /// The longest wait for the server or for a lock.
  Duration timeout = sql::usual_patience;
  /// Told why when the store starts to fail, and nothing when it works again. It runs on the store's thread,
  /// so it must be quick, must not throw, and must not use the store.
  std::function<void(const std::optional<std::string>& failure)> on_change{};
};

/// A database with Ballast's tables. It has one connection and one thread, which commits the work of all its
/// callers together, reconnects, and removes what has expired. Copies are handles to the same. Thread-safe.
class Store {
 public:
  /// Opens `sqlite:PATH` or `postgres://…`, and creates the tables. Throws `sql::Error` only if that can
  /// never work: a server that is down may come back.
  explicit Store(std::string location, StoreOptions options = {});

  /// Why its latest work failed, if it did.
  [[nodiscard]] std::optional<std::string> failure() const;

  /// For the rest of the library.
  [[nodiscard]] durable::Store& state() const { return *state_; }

 private:
  std::shared_ptr<durable::Store> state_;
};

}  // namespace ballast
