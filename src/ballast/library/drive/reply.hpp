#pragma once

#include <concepts>
#include <expected>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>

#include "ballast/library/cause.hpp"

namespace ballast::detail {

template <class R>
concept Expected = std::derived_from<R, std::expected<typename R::value_type, typename R::error_type>>;

template <class R>
struct Unwrapped : std::type_identity<R> {};
template <Expected R>
struct Unwrapped<R> : std::type_identity<typename R::value_type> {};

/// The value of a call whose callee returns `R`.
template <class R>
using ValueOf = typename Unwrapped<std::remove_cvref_t<R>>::type;

template <class T>
using Stored = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

/// Callees and fallbacks may leave out their first parameter.
template <class F, class First, class... Rest>
concept MayTake = std::invocable<F&, const First&, const Rest&...> || std::invocable<F&, const Rest&...>;

template <class F, class First, class... Rest>
decltype(auto) offer(F& function, const First& first, const Rest&... rest) {
  if constexpr (std::invocable<F&, const First&, const Rest&...>) {
    return std::invoke(function, first, rest...);
  } else {
    return std::invoke(function, rest...);
  }
}

template <class F, class First, class... Rest>
using Returned =
    decltype(offer(std::declval<F&>(), std::declval<const First&>(), std::declval<const Rest&>()...));

/// What a callee or a fallback gave: a value, or else a cause.
template <class T>
struct Reply {
  using Value = T;

  /// Keeps what `function` returns or throws.
  template <class F>
  [[gnu::always_inline]] void capture(F&& function) {
    using R = std::invoke_result_t<F>;
    value.reset();
    try {
      if constexpr (std::is_void_v<R>) {
        function();
        value.emplace();
      } else if constexpr (Expected<std::remove_cvref_t<R>>) {
        unwrap(function());
      } else {
        keep(function());
      }
    } catch (...) {
      cause = Cause::caught();
    }
  }

  /// Takes the place of an earlier reply, whose cause stays on record unless there is a newer one.
  void supersede(Reply& earlier) && {
    earlier.attempt = attempt;
    earlier.value.reset();
    if (value) earlier.value.emplace(std::move(*value));
    if (cause) earlier.cause = std::move(cause);
  }

  std::uint32_t attempt = 0;
  std::optional<Stored<T>> value{};
  Cause cause{};

 private:
  template <class V>
  void keep(V&& given) {
    static_assert(std::convertible_to<V, Stored<T>>, "a fallback must return what the callee does");
    value.emplace(std::forward<V>(given));
  }

  template <class R>
  void unwrap(R&& returned) {
    if (!returned.has_value()) {
      cause = Cause::returned(std::forward<R>(returned).error());
    } else if constexpr (std::is_void_v<T>) {
      value.emplace();
    } else {
      keep(*std::forward<R>(returned));
    }
  }
};

}  // namespace ballast::detail
