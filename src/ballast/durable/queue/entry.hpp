#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "ballast/core/outcome.hpp"
#include "ballast/durable/digest.hpp"

namespace ballast::durable {

enum class EntryState : std::uint8_t { waiting, delivering, undeliverable, delivered };

inline constexpr auto entry_state_names =
    std::to_array<std::string_view>({"waiting", "delivering", "undeliverable", "delivered"});

[[nodiscard]] constexpr std::string_view name_of(EntryState state) {
  return entry_state_names.at(std::to_underlying(state));
}

// The reasons that the store gives of itself. Any other is that of the last failure.

/// It is not idempotent, and may have run.
inline constexpr std::string_view outcome_unknown = "outcome-unknown";
inline constexpr std::string_view too_old = "too-old";
/// It kept failing, and held up a later write to its target.
inline constexpr std::string_view gave_way = "gave-way";

/// What is known of a queued request. Times are in milliseconds since 1970, by the store's clock.
struct Entry {
  /// Whoever knows it may read the reply.
  Digest id{};
  /// As a key's service.
  std::string queue{};
  /// The Idempotency-Key that it is delivered with.
  std::string key{};
  /// For the operator, such as "POST /pay".
  std::string summary{};
  EntryState state = EntryState::waiting;
  /// Why it has not been delivered.
  std::string reason{};
  /// Of the last reply; zero if there was none.
  unsigned status = 0;
  std::int64_t attempts = 0;
  Executed executed = Executed::no;
  /// Whether it may be sent again after it was perhaps executed.
  bool repeatable = false;
  /// Whether it keeps its order among the writes to its target.
  bool ordered = false;
  std::int64_t created = 0;
};

}  // namespace ballast::durable
