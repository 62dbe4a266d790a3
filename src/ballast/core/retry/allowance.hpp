#pragma once

#include <algorithm>
#include <cstdint>

#include "ballast/core/call/terms.hpp"
#include "ballast/core/settings.hpp"

namespace ballast {

/// One hop's part of the retries that a whole chain of calls may make. Sharing them is what stops three
/// hops of three attempts from becoming 27.
struct Allowance {
  /// What a first hop that cannot retry leaves to those below it.
  static constexpr std::uint8_t unclaimed = 2;

  std::uint8_t kept = 0;
  /// For the hops below, with the first attempt that reaches them.
  std::uint8_t lent = 0;

  /// No chain can hold more than some first hop would give it, whatever a request claims.
  [[nodiscard]] static Allowance of(const RetrySettings& retry, const CallTerms& terms) {
    const bool can_retry = retry.enabled && terms.safety != Safety::write;
    const auto wanted = static_cast<std::uint8_t>(can_retry ? retry.attempts - 1 : 0);
    std::uint8_t whole = wanted > 0 ? wanted : unclaimed;
    if (terms.retries)
      whole = std::min(*terms.retries, terms.trusts_retries ? std::max(whole, unclaimed) : whole);
    const std::uint8_t kept = std::min(wanted, whole);
    return {.kept = kept, .lent = static_cast<std::uint8_t>(whole - kept)};
  }
};

}  // namespace ballast
