#pragma once

#include <string>

#include "ballast/durable/queue/entry.hpp"
#include "ballast/sql/value.hpp"

// A row of `ballast_queue` has an `expires` once it is delivered, and an `owner` while that is being tried.
// Its state also follows from the clock and from whether that owner lives, so nobody has to note a death.
// These are parts of statements, in which the row is called `entry`.

namespace ballast::durable {

[[nodiscard]] std::string entry_is(EntryState state);

/// Whether it is waiting or being delivered.
[[nodiscard]] std::string entry_is_pending();

/// Whether it is waiting, its pause is over, and no earlier write to its target is pending.
[[nodiscard]] std::string entry_is_due();

/// The columns that `entry_in` reads. Others may follow them.
[[nodiscard]] std::string entry_columns();
[[nodiscard]] Entry entry_in(const sql::Row& row);

}  // namespace ballast::durable
