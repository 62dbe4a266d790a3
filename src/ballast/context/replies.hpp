#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "ballast/core/outcome.hpp"

// What a reply says to the hop above, in the core's terms.

namespace ballast::context {

inline constexpr std::string_view reason_field = "Ballast-Reason";
inline constexpr std::string_view executed_field = "Ballast-Executed";
inline constexpr std::string_view degraded_field = "Ballast-Degraded";
inline constexpr std::string_view key_field = "Idempotency-Key";
inline constexpr std::string_view replayed_field = "Idempotent-Replayed";
inline constexpr std::string_view pushback_field = "grpc-retry-pushback-ms";

/// The member of the baggage in which the id of an inbound key passes through the service.
inline constexpr std::string_view key_member = "ballast-key";

/// The `Ballast-Reason` for a request whose key belongs to one that still runs.
inline constexpr std::string_view key_in_progress = "key-in-progress";

/// The status of a reply, and the values of the fields that qualify it.
struct ReplySigns {
  unsigned status = 0;
  std::string_view reason{};
  std::string_view executed{};
  std::string_view replayed{};
  std::string_view retry_after{};
  std::string_view date{};
  std::optional<std::string_view> pushback{};
};

/// What the caller holds of a dependency's replies.
struct ReplyRules {
  std::span<const unsigned> retry_statuses{};
  /// It deduplicates by idempotency key.
  bool keyed = false;
};

/// `now` is for a Retry-After that is a date.
[[nodiscard]] Outcome outcome_of(const ReplySigns& reply, const ReplyRules& rules,
                                 std::chrono::system_clock::time_point now);

/// Of a status alone, as when it comes in trailers.
[[nodiscard]] Reason reason_for(unsigned status);

/// With which a sidecar itself reports a call that ended for this reason.
[[nodiscard]] constexpr unsigned status_for(Reason reason) {
  if (reason == Reason::rate_limited) return 429;
  if (reason == Reason::timeout) return 504;
  return is_refusal(reason) ? 503 : 502;
}

/// Whether this answers a tied request whose twin started first.
[[nodiscard]] bool is_tie_lost(const ReplySigns& reply);

/// The HTTP status that a gRPC code stands for, so that every rule about statuses holds for both.
[[nodiscard]] unsigned status_for_grpc(std::uint64_t code);

}  // namespace ballast::context
