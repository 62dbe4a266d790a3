#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "ballast/config/model.hpp"
#include "ballast/core/call/terms.hpp"
#include "ballast/core/fallback.hpp"

// What a file's rules make of paths and fallbacks, in the core's terms. The proxy and the simulator
// both judge by these.

namespace ballast::config {

/// In `pattern`, `*` stands for any run of characters.
[[nodiscard]] bool matches(std::string_view pattern, std::string_view path);

/// Whether the route's fallbacks were meant for its writes too. One that names no method was written for
/// reads.
[[nodiscard]] inline bool answers_writes(const Route& route) {
  return route.own_fallback && !route.method.empty();
}

/// Whether one of its fallbacks is a stale copy.
[[nodiscard]] bool keeps_copies(const Route& route);

/// What the core needs to know to judge whether a fallback may take a request.
struct Claim {
  Safety safety;
  Substitute substitute;
};

/// Nothing if that kind of fallback never takes such a request.
[[nodiscard]] std::optional<Claim> claim_of(const Fallback& fallback, Safety safety, bool reads,
                                            const Route& route);

/// Whether an operator could send such a request straight to one of the route's fallbacks.
[[nodiscard]] bool has_fallback(Safety safety, bool reads, const Route& route);

/// What a call that may have been executed leaves of the chain's allowance to a fallback's call.
[[nodiscard]] std::uint8_t retries_left(const RetrySettings& retry, const CallTerms& terms,
                                        const Ending& ending);

}  // namespace ballast::config
