#pragma once

#include <cstdint>
#include <string_view>

#include "ballast/core/reason.hpp"
#include "ballast/core/time.hpp"

namespace ballast {

/// What harm a second execution of a request could do.
enum class Safety : std::uint8_t {
  write,       ///< It must not run twice.
  idempotent,  ///< It may run again, though not twice at once: a late copy could overwrite newer data.
  read_only,
};

/// Whether a request can have had its effect. A caller who gets no answer can know no more than this.
enum class Executed : std::uint8_t { no, maybe };

[[nodiscard]] constexpr std::string_view name_of(Executed executed) {
  return executed == Executed::no ? "no" : "maybe";
}

/// How one attempt ended, classified once by the code that saw it.
struct Outcome {
  Reason reason = Reason::ok;
  /// Another attempt could end better. Whether one is safe is a separate question.
  bool transient = false;
  Executed executed = Executed::maybe;
  /// A reused connection closed before any reply, which healthy servers do to idle connections.
  bool stale_connection = false;
  /// The endpoint's own sidecar refused. That says nothing of the other endpoints, and only as much of this
  /// one as the reason does.
  bool turned_away = false;
  /// An earlier request with the same idempotency key still runs, and asking again will give its result.
  bool key_in_progress = false;
  /// The least wait that the dependency asked for.
  Duration retry_after{};

  [[nodiscard]] static constexpr Outcome success() { return {}; }
  [[nodiscard]] static constexpr Outcome caller_fault() { return {.reason = Reason::caller_fault}; }
  /// Counts against the dependency, and is not retried.
  [[nodiscard]] static constexpr Outcome failure() { return {.reason = Reason::failed}; }
  [[nodiscard]] static constexpr Outcome transient_failure(Duration wait = {}) {
    return {.reason = Reason::failed, .transient = true, .retry_after = wait};
  }
  [[nodiscard]] static constexpr Outcome overloaded(Duration wait = {}) {
    return {.reason = Reason::overloaded, .transient = true, .retry_after = wait};
  }
  [[nodiscard]] static constexpr Outcome in_progress() {
    return {.reason = Reason::caller_fault, .transient = true, .key_in_progress = true};
  }
  [[nodiscard]] static constexpr Outcome timed_out() {
    return {.reason = Reason::timeout, .transient = true};
  }
  [[nodiscard]] static constexpr Outcome connection_lost() {
    return {.reason = Reason::connection_lost, .transient = true};
  }
  /// No byte of the request left, so even a write may be tried again.
  [[nodiscard]] static constexpr Outcome never_sent() {
    return {.reason = Reason::unreachable, .transient = true, .executed = Executed::no};
  }
  /// Of a tied attempt: its endpoint says that the twin started first.
  [[nodiscard]] static constexpr Outcome tie_lost() {
    return {.reason = Reason::cancelled, .executed = Executed::no};
  }
  /// The driver could not start the attempt, through no fault of the dependency.
  [[nodiscard]] static constexpr Outcome refused(Reason why) {
    return {.reason = why, .executed = Executed::no};
  }
};

/// How a whole call ended.
struct Ending {
  Reason reason = Reason::ok;
  Executed executed = Executed::no;
  /// How many attempts were started.
  std::uint32_t attempts = 0;
  /// The number of the attempt whose outcome this is; zero if Ballast itself ended the call.
  std::uint32_t decided_by = 0;
  /// When it is worth calling again, if that is known.
  Duration retry_after{};
};

}  // namespace ballast
