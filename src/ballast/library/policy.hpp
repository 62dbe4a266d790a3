#pragma once

#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include "ballast/library/drive/blocking.hpp"
#include "ballast/library/pool/isolated.hpp"

namespace ballast {

/// A function of `const Attempt&` or of nothing, or what `ThreadPool::isolate` returns.
template <class F>
concept Callee =
    detail::is_isolated<std::remove_cvref_t<F>> || detail::MayTake<std::remove_reference_t<F>, Attempt>;

/// How one dependency is called. Copies are handles to the same limits, breaker and counts. Thread-safe,
/// except that a handle must not be assigned to while a call runs through it.
class Policy {
 public:
  /// Throws `std::invalid_argument`, naming every flaw, if the settings cannot work.
  explicit Policy(PolicySettings settings, PolicyOptions options = {});

  /// Calls `callee` under this policy, and returns a `Result` of its value. A callee returns a value,
  /// nothing or a `std::expected`, or throws; so does a fallback, which takes `const Error&` or nothing.
  template <Callee C, detail::Fallback F = detail::NoFallback>
  [[gnu::always_inline]] auto call(const Terms& terms, C&& callee, F&& fallback = {}) const {
    if constexpr (detail::is_isolated<std::remove_cvref_t<C>>) {
      return detail::call_isolated(state_, terms, callee, fallback);
    } else {
      return detail::call_blocking(*state_, terms, callee, fallback);
    }
  }

  /// The same for a write.
  template <Callee C, detail::Fallback F = detail::NoFallback>
  [[gnu::always_inline]] auto call(C&& callee, F&& fallback = {}) const {
    return call(Terms{}, std::forward<C>(callee), std::forward<F>(fallback));
  }

  /// A policy for some of this one's calls, with its own breaker and counts. It shares the options, the
  /// endpoints, and the limits that are not `apart`.
  [[nodiscard]] Policy route(PolicySettings settings, Pipeline::Apart apart = {}) const;

  [[nodiscard]] const PolicySettings& settings() const { return state_->pipeline.settings(); }
  [[nodiscard]] Metrics metrics() const;

  /// Overrides the breaker or the fallback for `span`, or until this is called with `none`. After that, the
  /// settings' `force` holds again.
  void force_breaker(Force force, Duration span = forever) const;
  void force_fallback(FallbackForce force, Duration span = forever) const;

  /// Reports a health check that the program made of one of the settings' `endpoints`. One that is down by
  /// `rule` gets calls only for want of others. Throws `std::invalid_argument` if there is no such endpoint.
  void report_check(std::string_view endpoint, bool passed, CheckRule rule = {}) const;

  /// For drivers.
  [[nodiscard]] const std::shared_ptr<detail::PolicyState>& state() const { return state_; }

 private:
  std::shared_ptr<detail::PolicyState> state_;
};

}  // namespace ballast
