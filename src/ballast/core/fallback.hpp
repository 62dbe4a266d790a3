#pragma once

#include <cstdint>

#include "ballast/core/outcome.hpp"

namespace ballast {

/// What a fallback does in place of the dependency, which decides the calls that it may take.
enum class Substitute : std::uint8_t {
  answer,         ///< Makes up an answer, which would be a lie about a write.
  chosen_answer,  ///< The same, but the user chose it for this very request.
  same_request,   ///< Has the request done later, or in some way that deduplicates with the first.
  elsewhere,      ///< Sends the request to another system, which knows nothing of the first.
};

/// Whether a call that ended like this may be handed to such a fallback.
[[nodiscard]] constexpr bool may_fall_back(const Ending& ending, Safety safety, Substitute substitute) {
  if (is_healthy(ending.reason) || ending.reason >= Reason::cancelled) return false;
  if (safety == Safety::read_only) return true;
  switch (substitute) {
    case Substitute::answer: return false;
    case Substitute::chosen_answer: return true;
    case Substitute::same_request: return ending.executed == Executed::no || safety == Safety::idempotent;
    case Substitute::elsewhere: return ending.executed == Executed::no;
  }
  return false;
}

}  // namespace ballast
