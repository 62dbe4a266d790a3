#include "ballast/sidecar/once/refusal.hpp"

namespace ballast::sidecar {

Refusal refusal_for(durable::Verdict verdict) {
  switch (verdict) {
    case durable::Verdict::mismatch:
      return refusal(422, "key-mismatch",
                     "This key was used for a request with another method, target or body.");
    case durable::Verdict::other_caller:
      return refusal(
          422, "key-other-caller",
          "This request was already made with this key, but with other credentials, and may have run. "
          "Do not resend it under a new key: that could run it twice.",
          Executed::maybe);
    case durable::Verdict::unknown:
      return refusal(
          409, "outcome-unknown",
          "A request with this key was cut off, and may have run. It is not run again until an operator "
          "has settled it. Do not resend it under a new key.",
          Executed::maybe);
    default:
      return {
          .problem = key_in_progress, .executed = Executed::maybe, .retry_after = std::chrono::seconds{1}};
  }
}

}  // namespace ballast::sidecar
