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

  [[nodiscard]] static std::uint8_t wanted_by(const RetrySettings& retry) {
    return static_cast<std::uint8_t>(retry.enabled ? retry.attempts - 1 : 0);
  }

  /// No chain can hold more than some first hop would give it, whatever a request claims.
  [[nodiscard]] static Allowance of(std::uint8_t wanted, const CallTerms& terms) {
    if (terms.safety == Safety::write) wanted = 0;
    if (!terms.retries) [[likely]]
      return {.kept = wanted, .lent = wanted > 0 ? std::uint8_t{0} : unclaimed};
    const std::uint8_t most = wanted == 0 || terms.trusts_retries ? std::max(wanted, unclaimed) : wanted;
    const std::uint8_t whole = std::min(*terms.retries, most);
    const std::uint8_t kept = std::min(wanted, whole);
    return {.kept = kept, .lent = static_cast<std::uint8_t>(whole - kept)};
  }
};

}  // namespace ballast
