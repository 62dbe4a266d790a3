#pragma once

#include <string_view>

// The names of the fields that only the sidecar writes.

namespace ballast::sidecar {

inline constexpr std::string_view reason_field = "Ballast-Reason";
inline constexpr std::string_view executed_field = "Ballast-Executed";
inline constexpr std::string_view degraded_field = "Ballast-Degraded";
inline constexpr std::string_view key_field = "Idempotency-Key";
inline constexpr std::string_view replayed_field = "Idempotent-Replayed";
inline constexpr std::string_view unguarded_field = "Ballast-Unguarded";

/// The member of the baggage in which the id of an inbound key passes through the service.
inline constexpr std::string_view key_member = "ballast-key";

}  // namespace ballast::sidecar
