#include "ballast/library/drive/judge.hpp"

namespace ballast::detail {

Outcome Judge::of_error(const Cause& cause) const {
  std::optional<Outcome> outcome = ask(cause);
  if (!outcome) {
    const auto* stated = cause.as<Outcome>();
    outcome = stated != nullptr ? *stated : classify(cause.code());
  }
  // With no value to give, the best that can be said is that the dependency is not to blame.
  return outcome->reason == Reason::ok ? Outcome::caller_fault() : *outcome;
}

}  // namespace ballast::detail
