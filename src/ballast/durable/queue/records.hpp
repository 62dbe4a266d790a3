#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "ballast/durable/job.hpp"
#include "ballast/durable/message.hpp"
#include "ballast/durable/queue/entry.hpp"

// Queues as callers and operators see them.

namespace ballast::durable {

struct EntryFilter {
  /// Without a value, all that are not delivered.
  std::optional<EntryState> state{};
  /// Its own queue and those of its dependencies match. It may also be "SERVICE/DEPENDENCY".
  std::optional<std::string> service{};
};

/// The oldest first.
[[nodiscard]] std::vector<Entry> list_entries(sql::Connection& connection, const EntryFilter& filter,
                                              std::size_t limit);

struct WholeEntry {
  Entry entry{};
  /// The reply once it is delivered, and until then the request, with its credentials.
  Message message{};
};

struct FindEntry {
  static constexpr Rank rank = Rank::find_entry;
  static void run(sql::Connection& connection, std::span<FindEntry* const> steps);

  Digest id;
  /// If not, the message is empty until it is delivered.
  bool with_request = false;
  std::optional<WholeEntry> result{};
};

struct Census {
  /// With those that are being delivered.
  std::int64_t waiting = 0;
  std::int64_t undeliverable = 0;
  /// The age of the oldest that waits.
  Duration longest_wait{};
};

[[nodiscard]] Census count_entries(sql::Connection& connection, std::string_view queue);

// These two need a transaction. Each returns false, and changes nothing, if the entry's state or attempts are
// no longer as they were `seen`.

/// Makes it due now, with all of its `max_age` before it, unless it is delivered.
[[nodiscard]] bool retry_entry(sql::Connection& connection, const Entry& seen);
[[nodiscard]] bool drop_entry(sql::Connection& connection, const Entry& seen);

}  // namespace ballast::durable
