#pragma once

#include <string_view>

#include "ballast/context/replies.hpp"
#include "ballast/context/tie.hpp"
#include "ballast/core/outcome.hpp"
#include "ballast/http/service.hpp"

namespace ballast::sidecar {

/// A failure that Ballast reports itself. Its texts are our own, and need no escaping.
struct Problem {
  unsigned status = 0;
  std::string_view reason{};
  /// The error type of RFC 9209.
  std::string_view proxy_error{};
  std::string_view detail{};
  /// Continues the detail, and is also given in Proxy-Status.
  std::string_view cause{};
};

inline constexpr Problem malformed_body{.status = 400,
                                        .reason = "bad-request",
                                        .proxy_error = "http_request_error",
                                        .detail = "The body of the request is malformed."};
inline constexpr Problem two_tenants{.status = 400,
                                     .reason = "bad-request",
                                     .proxy_error = "http_request_error",
                                     .detail = "The header that names the tenant is repeated."};
inline constexpr Problem unclear_path{
    .status = 400,
    .reason = "bad-request",
    .proxy_error = "http_request_error",
    .detail = "Servers differ on what this path means, and that decides its route."};
inline constexpr Problem slow_body{.status = 408,
                                   .reason = "caller-too-slow",
                                   .proxy_error = "http_request_error",
                                   .detail = "The body of the request came too slowly."};
inline constexpr Problem twin_started_first{.status = 409,
                                            .reason = context::tie_lost,
                                            .proxy_error = "http_request_error",
                                            .detail = "The other copy of this tied request started first."};
inline constexpr Problem key_in_progress{
    .status = 409,
    .reason = context::key_in_progress,
    .proxy_error = "http_request_error",
    .detail = "A request with this key is still running. Send it again later, with the same key."};

[[nodiscard]] Problem problem_for(Reason reason);
/// `failure` may be null, and must outlive the problem.
[[nodiscard]] Problem problem_for(Reason reason, const net::Failure* failure);
[[nodiscard]] Problem problem_for(const http::Rejection& rejection);

/// Answers with the fields that name the cause, and an `application/problem+json` body or a gRPC status.
/// Returns the size of the body that was sent.
std::size_t report(http::ServerStream& caller, const Problem& problem, Executed executed,
                   Duration retry_after = {}, http::Fields extra = {});

}  // namespace ballast::sidecar
