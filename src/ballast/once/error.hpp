#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "ballast/core/outcome.hpp"
#include "ballast/library/cause.hpp"

namespace ballast {

enum class OnceReason : std::uint8_t {
  failed,        ///< The callee returned an error, which is kept as the key's result.
  not_executed,  ///< The callee returned an error and did nothing, so the key is free.
  outcome_unknown,
  bad_key,
  key_in_progress,
  key_mismatch,
  key_other_caller,
  result_not_kept,  ///< The key has run, but its result was too large or cannot be read.
  store_unavailable,
  token_used,
  token_invalid,  ///< Or expired.
};

inline constexpr auto once_reason_names = std::to_array<std::string_view>(
    {"failed", "not-executed", "outcome-unknown", "bad-key", "key-in-progress", "key-mismatch",
     "key-other-caller", "result-not-kept", "store-unavailable", "token-used", "token-invalid"});

[[nodiscard]] constexpr std::string_view name_of(OnceReason reason) {
  return once_reason_names.at(std::to_underlying(reason));
}

/// Why a key has no value, or why a token was refused.
struct OnceError {
  OnceReason reason = OnceReason::failed;
  /// Of the keys or the tokens.
  std::string name{};
  /// The error that the callee returned, or the store's words.
  Cause cause{};

  /// Such as "payments: key-mismatch: the key was first used for another request".
  [[nodiscard]] std::string message() const;
};

}  // namespace ballast
