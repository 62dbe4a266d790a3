#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ballast/core/time.hpp"

namespace ballast::context {

inline constexpr std::string_view tie_field = "Ballast-Tie";
/// The `Ballast-Reason` with which a copy answers when its twin has started first.
inline constexpr std::string_view tie_lost = "tie-lost";

/// How long the second copy waits. If neither queue is busy, this gives the leader's cancellation time to
/// arrive.
inline constexpr Duration followers_handicap = std::chrono::milliseconds{2};

/// What one of two tied requests says about the pair: "3fa9;0;10.0.0.2:8080".
struct TieValue {
  std::uint64_t id = 0;
  bool follower = false;
  /// The address of the sidecar that has the other copy.
  std::string_view twin{};

  [[nodiscard]] static std::optional<TieValue> read(std::string_view value);
  [[nodiscard]] std::string text() const;
};

}  // namespace ballast::context
