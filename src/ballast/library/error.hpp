#pragma once

#include <cstdint>
#include <string>

#include "ballast/core/outcome.hpp"
#include "ballast/library/cause.hpp"

namespace ballast {

/// Why a call has no value.
struct Error {
  Reason reason = Reason::failed;
  /// Whether any attempt can have had its effect.
  Executed executed = Executed::maybe;
  std::uint32_t attempts = 0;
  /// When it is worth calling again; zero if that is not known.
  Duration retry_after{};
  std::string policy{};
  /// The last error that the callee returned or threw, if any.
  Cause cause{};
  /// What the fallback returned or threw, if it failed too.
  Cause fallback_cause{};

  /// Such as "inventory: unreachable after 3 attempts, not executed: Connection refused".
  [[nodiscard]] std::string message() const;
};

}  // namespace ballast
