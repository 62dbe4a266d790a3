#pragma once

#include "ballast/library/classifier.hpp"
#include "ballast/library/drive/reply.hpp"

namespace ballast::detail {

/// Classifies replies: by the call's rules, then the policy's, then the driver's, then the defaults.
struct Judge {
  template <class T>
  [[nodiscard]] Outcome operator()(const Reply<T>& reply) const {
    return reply.value ? of_value(*reply.value) : of_error(reply.cause);
  }

  /// For a driver that has its own reading of the reply, in place of the defaults.
  template <class T>
  [[nodiscard]] Outcome operator()(const Reply<T>& reply, const Outcome& reading) const {
    return reply.value ? ask(*reply.value).value_or(reading)
                       : without_value(ask(reply.cause).value_or(reading));
  }

  template <class T>
  [[nodiscard]] Outcome of_value(const T& value) const {
    return ask(value).value_or(Outcome::success());
  }

  [[nodiscard]] Outcome of_error(const Cause& cause) const;

  /// With no value to give, the best that can be said is that the dependency is not to blame.
  [[nodiscard]] static Outcome without_value(const Outcome& outcome) {
    return outcome.reason == Reason::ok ? Outcome::caller_fault() : outcome;
  }

  template <class Subject>
  [[nodiscard]] std::optional<Outcome> ask(const Subject& subject) const {
    if (const auto outcome = of_call(subject)) return outcome;
    if (const auto outcome = of_policy(subject)) return outcome;
    return of_driver != nullptr ? (*of_driver)(subject) : std::nullopt;
  }

  const Classifier& of_call;
  const Classifier& of_policy;
  const Classifier* of_driver = nullptr;
};

}  // namespace ballast::detail
