#pragma once

#include <optional>
#include <vector>

#include "ballast/durable/job.hpp"
#include "ballast/durable/message.hpp"
#include "ballast/durable/presence.hpp"
#include "ballast/durable/queue/entry.hpp"

// How requests get out of a queue.

namespace ballast::durable {

/// Those that could be taken now, the longest overdue first. It needs only read access.
[[nodiscard]] std::vector<Digest> due_entries(sql::Connection& connection, std::string_view queue,
                                              std::size_t limit);

/// A request that one process alone may now send.
struct Parcel {
  /// Empty if it is damaged.
  Message request{};
  std::string key{};
  std::string peer{};
  /// This one included.
  std::int64_t attempts = 0;
  bool repeatable = false;
  /// By the attempts before this one.
  Executed executed = Executed::no;
};

/// Gives nothing unless the entry is still due.
struct TakeEntry {
  static constexpr Rank rank = Rank::take_entry;
  static void run(sql::Connection& connection, std::span<TakeEntry* const> steps);

  Digest id;
  std::int64_t owner = 0;
  /// Names this attempt.
  std::int64_t number = 0;
  std::optional<Parcel> result{};
};

/// How an attempt ended.
struct Settlement {
  /// Any but `delivering`.
  EntryState state = EntryState::waiting;
  Executed executed = Executed::no;
  std::string reason{};
  unsigned status = 0;
  /// If it goes on waiting.
  Duration pause{};
  /// If so, it becomes undeliverable rather than hold up a later write to its target.
  bool gives_way = false;
  bool forbids_repeating = false;
  /// If it was delivered: from `Message::encode`. It takes the place of the request and its credentials.
  std::string reply{};
};

/// Changes nothing if the entry has been taken again since, unless this attempt delivered it.
struct SettleEntry {
  static constexpr Rank rank = Rank::settle_entry;
  static void run(sql::Connection& connection, std::span<SettleEntry* const> steps);
  [[nodiscard]] std::size_t size() const { return settlement.reply.size(); }

  Digest id;
  std::int64_t number = 0;
  Settlement settlement{};
  Presence::Hold hold{};
  /// The next write to the same target, which may be due now.
  std::optional<Digest> result{};
};

}  // namespace ballast::durable
