#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

namespace ballast {

/// Why a call or an attempt ended as it did. The same names appear in headers, metrics and logs.
enum class Reason : std::uint8_t {
  // The dependency answered.
  ok,
  caller_fault,  ///< It works, and turned the request down.
  overloaded,    ///< It asked for less load.
  failed,
  // It did not answer.
  timeout,
  unreachable,
  connection_lost,
  // Ballast refused.
  rate_limited,
  breaker_open,
  bulkhead_full,
  out_of_resources,  ///< This process has no descriptor or thread to spare.
  no_members,        ///< The dependency names a service, and none of its members is ready.
  fallback_forced,   ///< An operator has sent calls straight to the fallback.
  // The caller left, or a tied twin started first.
  cancelled,
  // Its idempotency key, one-time token or fencing token stopped it at the gate.
  withheld,
};

inline constexpr auto reason_names = std::to_array<std::string_view>(
    {"ok", "caller-fault", "overloaded", "failed", "timeout", "unreachable", "connection-lost",
     "rate-limited", "breaker-open", "bulkhead-full", "out-of-resources", "no-members", "fallback-forced",
     "cancelled", "withheld"});

[[nodiscard]] constexpr std::string_view name_of(Reason reason) {
  return reason_names.at(std::to_underlying(reason));
}

/// The dependency did its job, even if the caller does not like the answer.
[[nodiscard]] constexpr bool is_healthy(Reason reason) { return reason <= Reason::caller_fault; }

/// Evidence against the dependency.
[[nodiscard]] constexpr bool is_failure(Reason reason) {
  return reason >= Reason::failed && reason <= Reason::connection_lost;
}

[[nodiscard]] constexpr bool is_refusal(Reason reason) {
  return reason >= Reason::rate_limited && reason <= Reason::fallback_forced;
}

/// Why an attempt that went wrong was not followed by another.
enum class NoRetry : std::uint8_t { permanent, unsafe, attempts, allowance, breaker, deadline, budget };

inline constexpr auto no_retry_names = std::to_array<std::string_view>(
    {"permanent", "unsafe", "attempts", "allowance", "breaker", "deadline", "budget"});

[[nodiscard]] constexpr std::string_view name_of(NoRetry cause) {
  return no_retry_names.at(std::to_underlying(cause));
}

/// Why a hedge that was due was not sent.
enum class NoHedge : std::uint8_t { breaker, deadline, load, losing, endpoint, budget };

inline constexpr auto no_hedge_names =
    std::to_array<std::string_view>({"breaker", "deadline", "load", "losing", "endpoint", "budget"});

[[nodiscard]] constexpr std::string_view name_of(NoHedge cause) {
  return no_hedge_names.at(std::to_underlying(cause));
}

}  // namespace ballast
