#pragma once

#include <optional>

#include "ballast/durable/job.hpp"
#include "ballast/durable/keys/key.hpp"
#include "ballast/durable/queue/entry.hpp"

// How requests get into a queue.

namespace ballast::durable {

/// What ties a request to others in its queue. Both are unique to that queue.
struct Kinship {
  /// Its repeats have the same.
  std::optional<Digest> name{};
  /// The writes that must keep their order have the same.
  std::optional<Digest> lane{};
};

/// What a queue holds that keeps a request from being forwarded.
enum class Kin : std::uint8_t { none, copy, earlier_write };

struct FindKin {
  static constexpr Rank rank = Rank::find_kin;
  static void run(sql::Connection& connection, std::span<FindKin* const> steps);

  Kinship kinship;
  Kin result = Kin::none;
};

struct Enqueue {
  static constexpr Rank rank = Rank::enqueue;
  static void run(sql::Connection& connection, std::span<Enqueue* const> steps);
  [[nodiscard]] std::size_t size() const { return request.size(); }

  enum class Verdict : std::uint8_t { added, repeat, full, mismatch, other_caller };

  struct Result {
    Verdict verdict = Verdict::full;
    /// Only if it was added, or is a repeat.
    Entry entry{};
  };

  Entry entry;
  Kinship kinship{};
  Fingerprint fingerprint{};
  /// From `Message::encode`.
  std::string request{};
  /// The bytes of the caller's address.
  std::string peer{};
  /// The most entries that the queue may have undelivered.
  std::int64_t room = 0;
  /// Before the first delivery.
  Duration pause{};
  /// After this it is undeliverable.
  Duration max_age{};
  /// How long its reply is kept.
  Duration ttl{};
  Result result{};
};

}  // namespace ballast::durable
