#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ballast/http/fetch.hpp"

// The call grpc.health.v1.Health/Check, whose two messages have one field each.

namespace ballast::sidecar::grpc {

/// An empty `service` asks about the whole server. It has at most 127 bytes.
[[nodiscard]] http::Fetch::Request health_request(std::string_view service);

/// Nothing if the reply says SERVING, and otherwise what it says.
[[nodiscard]] std::optional<std::string> objection_in(const http::Fetch::Reply& reply);

}  // namespace ballast::sidecar::grpc
