#include "ballast/library/drive/judge.hpp"

namespace ballast::detail {

Outcome Judge::of_error(const Cause& cause) const {
  std::optional<Outcome> outcome = ask(cause);
  if (!outcome) {
    const auto* stated = cause.as<Outcome>();
    outcome = stated != nullptr ? *stated : classify(cause.code());
  }
  return without_value(*outcome);
}

}  // namespace ballast::detail
