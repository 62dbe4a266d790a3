#pragma once

#include <chrono>

#include "ballast/durable/keys/key.hpp"
#include "ballast/sidecar/proxy/problem.hpp"

namespace ballast::sidecar {

/// Why a guarded write gets no reply of the service's.
struct Refusal {
  Problem problem{};
  /// It speaks for every request with the same key.
  Executed executed = Executed::no;
  Duration retry_after{};
};

[[nodiscard]] constexpr Refusal refusal(unsigned status, std::string_view reason, std::string_view detail,
                                        Executed executed = Executed::no) {
  const std::string_view error = status >= 500 ? "proxy_internal_error" : "http_request_error";
  return {.problem = {.status = status, .reason = reason, .proxy_error = error, .detail = detail},
          .executed = executed,
          .retry_after = std::chrono::seconds{status == 503 ? 1 : 0}};
}

inline constexpr Refusal store_unavailable =
    refusal(503, "store-unavailable", "The store cannot be reached, so the request was not forwarded.");

/// For a request that was never going to be forwarded.
inline constexpr Problem store_unreachable =
    refusal(503, "store-unavailable", "The store cannot be reached.").problem;

/// Of a verdict that is neither a claim nor a replay.
[[nodiscard]] Refusal refusal_for(durable::Verdict verdict);

}  // namespace ballast::sidecar
