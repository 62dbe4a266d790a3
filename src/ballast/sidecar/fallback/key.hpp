#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ballast/core/stale/store.hpp"
#include "ballast/sidecar/proxy/request.hpp"

// Whose reply a copy is. Ballast cannot know how users are identified, so every difference between two
// requests counts, unless it is known to be harmless.

namespace ballast::sidecar {

/// Nothing unless the request's whole body is at hand, which that of a WebSocket never is.
[[nodiscard]] std::optional<StaleKey> stale_key_of(const Request& request, const Route& route);

/// What the request says in the fields that a reply's `Vary` lists.
[[nodiscard]] std::string variant_of(const http::Head& request, std::string_view vary);

/// Whether this field is known to name a user, in which case it is always part of the key.
[[nodiscard]] bool is_credential(std::string_view name, const config::Rules& rules);

/// Whether this field names one request or trace, and so differs every time.
[[nodiscard]] bool is_request_id(std::string_view name);

}  // namespace ballast::sidecar
