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

  template <class T>
  [[nodiscard]] Outcome of_value(const T& value) const {
    return ask(value).value_or(Outcome::success());
  }

  [[nodiscard]] Outcome of_error(const Cause& cause) const;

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
