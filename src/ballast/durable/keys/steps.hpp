#pragma once

#include <memory>
#include <optional>

#include "ballast/durable/job.hpp"
#include "ballast/durable/keys/key.hpp"
#include "ballast/durable/presence.hpp"

// What is done to a row of `ballast_keys`. The row is settled once it has an `expires`. Until then it is in
// progress while its owner lives and its `until` has not passed, and otherwise its outcome is unknown.

namespace ballast::durable {

/// For a statement on `ballast_keys`: whether a row that is not settled is in progress.
inline constexpr std::string_view key_is_running =
    "(ballast_keys.until > {now} AND EXISTS (SELECT 1 FROM ballast_owners"
    " WHERE ballast_owners.id = ballast_keys.owner AND ballast_owners.until > {now}))";

/// One attempt to run under a key.
struct KeyRun {
  KeyUse use{};
  /// Zero within a user's own transaction, where a claim is never seen before its result.
  std::int64_t owner = 0;
  std::int64_t number = random_number();
  Presence::Hold hold{};
};

using SharedRun = std::shared_ptr<const KeyRun>;

struct ClaimKey {
  static constexpr Rank rank = Rank::claim_key;
  static void run(sql::Connection& connection, std::span<ClaimKey* const> steps);

  SharedRun key;
  Finding result{};
};

/// Says what a claim would find, and changes nothing.
struct FindKey {
  static constexpr Rank rank = Rank::find_key;
  static void run(sql::Connection& connection, std::span<FindKey* const> steps);

  SharedRun key;
  Finding result{};
};

/// The first result that is stored stands, whichever run it is of.
struct CompleteKey {
  static constexpr Rank rank = Rank::complete_key;
  static void run(sql::Connection& connection, std::span<CompleteKey* const> steps);
  [[nodiscard]] std::size_t size() const { return reply.size(); }

  SharedRun key;
  /// From `Message::encode`.
  std::string reply;
  unsigned status = 0;
  /// The reply of another run, if that was stored first.
  std::optional<Message> result{};
};

/// Ends a run that has no result.
struct GiveUpKey {
  static constexpr Rank rank = Rank::give_up_key;
  static void run(sql::Connection& connection, std::span<GiveUpKey* const> steps);

  SharedRun key;
  /// If not, the key is freed, unless an earlier run may have been.
  bool perhaps_executed = true;
  std::monostate result{};
};

}  // namespace ballast::durable
