#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include "ballast/core/outcome.hpp"
#include "ballast/library/cause.hpp"

namespace ballast {

/// Rules that say what a callee's values and errors mean. It is immutable, and copies share the rules.
///
/// A rule returns an `Outcome`, or `std::nullopt` to leave the matter to later rules. It may run on several
/// threads at once. If it throws, the attempt is a failure that is not retried.
class Classifier {
 public:
  /// These rules, and then one for returned values of exactly type `T`.
  template <class T, std::invocable<const T&> Rule>
  [[nodiscard]] Classifier on_value(Rule rule) const {
    return with(typeid(T), [rule = std::move(rule)](const void* value) -> std::optional<Outcome> {
      return std::invoke(rule, *static_cast<const T*>(value));
    });
  }

  /// These rules, and then one for errors that `Cause::as<E>` finds. With `Cause` itself, for every error.
  template <class E, std::invocable<const E&> Rule>
  [[nodiscard]] Classifier on_error(Rule rule) const {
    return on_value<Cause>([rule = std::move(rule)](const Cause& cause) -> std::optional<Outcome> {
      if constexpr (std::is_same_v<E, Cause>) {
        return std::invoke(rule, cause);
      } else {
        if (const E* error = cause.as<E>()) return std::invoke(rule, *error);
        return std::nullopt;
      }
    });
  }

  /// The word of the first rule that has one on this value, or on this `Cause`.
  template <class T>
  [[nodiscard]] std::optional<Outcome> operator()(const T& subject) const {
    return last_ ? consult(*last_, typeid(T), std::addressof(subject)) : std::nullopt;
  }

  [[nodiscard]] bool empty() const { return last_ == nullptr; }

 private:
  struct Link;
  using Erased = std::function<std::optional<Outcome>(const void*)>;

  [[nodiscard]] Classifier with(const std::type_info& type, Erased rule) const;
  static std::optional<Outcome> consult(const Link& link, const std::type_info& type, const void* subject);

  std::shared_ptr<const Link> last_;
};

/// What a system error means when no rule says otherwise. One that is not known is not retried.
[[nodiscard]] Outcome classify(std::error_code code);

}  // namespace ballast
