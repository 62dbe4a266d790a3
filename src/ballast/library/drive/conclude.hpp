#pragma once

#include <type_traits>
#include <utility>

#include "ballast/library/drive/policy_state.hpp"
#include "ballast/library/drive/reply.hpp"
#include "ballast/library/result.hpp"

namespace ballast::detail {

struct NoFallback {
  void operator()() const {}
};

template <class F>
inline constexpr bool has_fallback = !std::is_same_v<std::remove_const_t<F>, NoFallback>;

template <class F>
concept Fallback = MayTake<std::remove_reference_t<F>, Error>;

[[nodiscard]] inline Error error_of(const Pipeline& pipeline, const Ending& ending, const Cause& cause) {
  return {.reason = ending.reason,
          .executed = ending.executed,
          .attempts = ending.attempts,
          .retry_after = ending.retry_after,
          .policy = pipeline.settings().name,
          .cause = cause};
}

template <class T>
Result<T> result_of(const Ending& ending, bool from_fallback, Reply<T>& reply) {
  if constexpr (std::is_void_v<T>) {
    return {ending, from_fallback};
  } else {
    return {ending, from_fallback, std::in_place, std::move(*reply.value)};
  }
}

template <class T, class F>
[[gnu::noinline]] Result<T> conclude_failure(PolicyState& policy, Safety safety, Ending ending,
                                             Reply<T>& last, F& fallback) {
  Pipeline& pipeline = policy.pipeline;
  Reply<T> substitute;
  if constexpr (has_fallback<F>) {
    static_assert(std::is_void_v<T> == std::is_void_v<ValueOf<Returned<F, Error>>>,
                  "a fallback must return what the callee does");
    const Clock& clock = policy.options.clock;
    if (pipeline.may_fall_back(ending, safety, Substitute::same_request, clock.now())) {
      const Error error = error_of(pipeline, ending, last.cause);
      substitute.capture([&]() -> decltype(auto) { return offer(fallback, error); });
      if (substitute.value) {
        pipeline.fell_back(ending.reason, clock.now());
        return result_of(ending, true, substitute);
      }
    }
  }
  if (last.value && last.attempt == ending.decided_by) return result_of(ending, false, last);
  Error error = error_of(pipeline, ending, last.cause);
  error.fallback_cause = std::move(substitute.cause);
  return {ending, false, std::unexpect, std::move(error)};
}

/// Answers the caller, from the callee's last reply or from the fallback. Every driver ends here, after it
/// has let go of its Call, so that the fallback holds no permit.
template <class T, class F>
[[gnu::always_inline]] inline Result<T> conclude(PolicyState& policy, Safety safety, const Ending& ending,
                                                 Reply<T>& last, F& fallback) {
  if (ending.reason == Reason::ok && last.value) [[likely]]
    return result_of(ending, false, last);
  return conclude_failure(policy, safety, ending, last, fallback);
}

}  // namespace ballast::detail
