#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "ballast/once/column.hpp"

namespace ballast {

struct Transition {
  RowId row;
  std::string_view from;
  std::string_view to;
  /// Names what causes it, and is the same in a repeat. Without one, a row makes this transition only once.
  std::string_view request{};
};

/// Guards a column of states. A repeat is known by the log, and so even after the state has moved back.
/// Thread-safe.
class States {
 public:
  /// The log keeps each transition for `ttl`. Throws `std::invalid_argument` if the names cannot work.
  explicit States(Column column, Duration ttl = forever) : column_{std::move(column), ttl} {}

  /// If the transition is new and the row is in its first state: sets the second, logs that, and calls
  /// `writes`.
  template <Writes F>
  Applied move(const Transaction& transaction, const Transition& transition, F&& writes) const {
    const auto& [row, from, to, request] = transition;
    return column_.change(transaction, row, {durable::Digest::of({from, to, request}), from, to, request},
                          std::ref(writes));
  }

  Applied move(const Transaction& transaction, const Transition& transition) const {
    return move(transaction, transition, [] {});
  }

  /// Oldest first.
  [[nodiscard]] std::vector<LoggedChange> history(const Transaction& transaction, const RowId& row) const {
    return column_.history(transaction, row);
  }

 private:
  detail::LoggedColumn column_;
};

}  // namespace ballast
