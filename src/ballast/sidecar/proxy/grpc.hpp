#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ballast/core/time.hpp"
#include "ballast/http/stream.hpp"

// What gRPC adds to HTTP. Each of its statuses is read as the HTTP status that it stands for, so that every
// rule about statuses holds for both.

namespace ballast::sidecar::grpc {

inline constexpr std::string_view timeout_field = "grpc-timeout";

/// The bytes before each message.
inline constexpr std::size_t prefix_size = 5;

/// Of a Content-Type. gRPC-Web is not included: it needs no trailers, and passes as plain HTTP.
[[nodiscard]] bool is_own_type(std::string_view type);

[[nodiscard]] inline bool is_call(const http::Head& request) {
  return (request.accepts_trailers || request.is_http2) &&
         is_own_type(request.value_of(http::Known::content_type));
}

/// Nothing if there is no `grpc-status`.
[[nodiscard]] std::optional<unsigned> status_in(http::Fields fields);

/// The status of any reply, which for a trailers-only one is in its fields.
[[nodiscard]] inline unsigned status_of(const http::Head& reply) {
  return reply.has_body || reply.status != 200 ? reply.status : status_in(reply.fields).value_or(200);
}

/// What a reply says of the wait before a retry.
[[nodiscard]] std::optional<std::string_view> pushback_in(const http::Head& reply);

/// Nothing if it is malformed.
[[nodiscard]] std::optional<Duration> read_timeout(std::string_view value);
/// Rounded up, so that the server does not give up before we do.
[[nodiscard]] std::string timeout_text(Duration left);

/// Sends a whole reply of our own. A success has `text` as its one message. Anything else is trailers-only,
/// which lets the client retry, with `text` as its explanation. A `grpc-status` in `fields` overrides
/// `status`.
void answer(http::ServerStream& caller, unsigned status, http::Fields fields, std::string_view text,
            Duration pushback = {});

/// Ends a reply that has begun with a failure.
void break_off(http::ServerStream& caller, unsigned status, http::Fields fields, std::string_view text);

}  // namespace ballast::sidecar::grpc
