#pragma once

#include <string_view>

#include "ballast/config/model.hpp"
#include "ballast/durable/digest.hpp"
#include "ballast/http/stream.hpp"

// Who is asking. A replay passes by the service's own authentication, so it goes only to the same caller.

namespace ballast::sidecar {

/// Of the caller's certificate, and of the fields that `rules` names, or else of those whose names suggest an
/// identity. `salt` keeps the store from showing which keys are one caller's.
[[nodiscard]] durable::Digest hash_of_credentials(http::ServerStream& caller,
                                                  const config::Idempotency& rules,
                                                  const durable::Digest& salt);

/// Whether a field with this name is likely to hold a secret.
[[nodiscard]] bool names_a_secret(std::string_view name);

}  // namespace ballast::sidecar
