#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "ballast/core/breaker/breaker.hpp"
#include "ballast/core/reason.hpp"
#include "ballast/core/time.hpp"

namespace ballast {

/// A decision that a policy took. Each kind names the members that it sets.
struct Event {
  enum class Kind : std::uint8_t {
    call_ended,         ///< `reason`; `time` is how long the call took.
    retry_scheduled,    ///< `reason` of the last attempt; `time` is the backoff.
    retry_refused,      ///< `reason` of the last attempt, `no_retry`.
    hedge_started,      ///< `time` is how long the first attempt had run.
    would_refuse,       ///< `reason`, of a stage that only observes.
    fell_back,          ///< `reason`.
    fallback_switched,  ///< `fallback`.
    breaker_changed,    ///< `breaker`; if that is open, the `results` that first opened it.
    endpoint_ejected,   ///< `endpoint`.
    endpoint_down,      ///< `endpoint`, by its checks.
    endpoint_up,        ///< `endpoint`, by its checks.
  };

  Kind kind{};
  std::string_view policy{};
  Reason reason{};
  Duration time{};
  NoRetry no_retry{};
  BreakerState breaker{};
  Results results{};
  FallbackForce fallback{};
  std::string_view endpoint{};
};

/// Runs on the thread that caused the event, perhaps on several at once. It must be quick, must not throw,
/// and must make no call through the same policy.
using Listener = std::function<void(const Event&)>;

}  // namespace ballast
