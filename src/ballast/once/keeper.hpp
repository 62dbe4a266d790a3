#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "ballast/library/drive/reply.hpp"
#include "ballast/library/result.hpp"
#include "ballast/once/key.hpp"
#include "ballast/once/result.hpp"

// Between a callee's types and the bytes that a key holds.

namespace ballast::detail {

/// What the end of a run means for its key.
enum class Fate : std::uint8_t { keep, free, unknown };

struct Ran {
  Fate fate = Fate::keep;
  bool is_error = false;
  /// Of a result to keep, unless its codec threw.
  std::optional<std::string> bytes{};
};

using Work = std::function<Ran(Run&)>;

/// How the use of a key ended. With neither a refusal nor a replay, the callee's own result stands.
struct Ruling {
  std::optional<OnceError> refusal{};
  std::optional<Ran> replay{};
  bool unguarded = false;
};

[[nodiscard]] Fate fate_of(const Error& error);

template <class R>
[[nodiscard]] Fate fate_of(const R& /*returned*/) {
  return Fate::keep;
}

template <class T>
[[nodiscard]] Fate fate_of(const Result<T>& result) {
  if (!result) return fate_of(result.error());
  // A fallback may have had an effect of its own.
  return result.executed() == Executed::no && !result.from_fallback() ? Fate::free : Fate::keep;
}

template <class T>
[[nodiscard]] Fate fate_of(const std::expected<T, Error>& result) {
  return result ? Fate::keep : fate_of(result.error());
}

/// What a callee returns, as a `std::expected` in every case.
template <class F>
auto call_with(F& callee, Run& run) {
  if constexpr (!std::invocable<F&, Run&>) {
    const auto told = [&](Run&) -> decltype(auto) { return std::invoke(callee); };
    return call_with(told, run);
  } else if constexpr (using R = std::remove_cvref_t<std::invoke_result_t<F&, Run&>>; Expected<R>) {
    return std::invoke(callee, run);
  } else if constexpr (std::is_void_v<R>) {
    std::invoke(callee, run);
    return std::expected<void, std::string>{};
  } else {
    return std::expected<R, std::string>{std::in_place, std::invoke(callee, run)};
  }
}

template <class F>
class Keeper {
  using Returned = decltype(call_with(std::declval<F&>(), std::declval<Run&>()));
  using T = typename Returned::value_type;
  using E = typename Returned::error_type;
  using Content = std::expected<T, OnceError>;

  static_assert(std::is_void_v<T> || Storable<T>, "specialise ballast::Codec for the callee's value");
  static_assert(Storable<E>, "specialise ballast::Codec for the callee's error");
  static_assert(!std::same_as<E, std::errc>,
                "a system error may leave the outcome unknown: let a Policy classify it");

 public:
  Keeper(F& callee, const std::string& name) : callee_{callee}, name_{name} {}

  [[nodiscard]] Ran operator()(Run& run) {
    returned_.emplace(call_with(callee_, run));
    fate_ = run.executed() == Executed::no ? Fate::free : fate_of(*returned_);
    return {.fate = fate_,
            .is_error = !returned_->has_value(),
            .bytes = fate_ == Fate::keep ? encoded() : std::nullopt};
  }

  [[nodiscard]] Once<T> conclude(Ruling ruling) {
    if (ruling.refusal) return {std::unexpected{std::move(*ruling.refusal)}, false, false};
    return {ruling.replay ? decoded(*ruling.replay) : own(), ruling.replay.has_value(), ruling.unguarded};
  }

 private:
  [[nodiscard]] std::optional<std::string> encoded() const try {
    if (!returned_->has_value()) return Codec<E>::encode(returned_->error());
    if constexpr (std::is_void_v<T>) {
      return std::string{};
    } else {
      return Codec<T>::encode(**returned_);
    }
  } catch (const std::exception&) {
    return std::nullopt;  // it has run all the same, and the key must say so
  }

  [[nodiscard]] Content decoded(const Ran& first) const try {
    if (!first.bytes) return error(OnceReason::result_not_kept, {});
    if (first.is_error) return error(OnceReason::failed, Cause::returned(Codec<E>::decode(*first.bytes)));
    if constexpr (std::is_void_v<T>) {
      return {};
    } else {
      return Codec<T>::decode(*first.bytes);
    }
  } catch (...) {
    return error(OnceReason::result_not_kept, Cause::caught());
  }

  [[nodiscard]] Content own() {
    if (!returned_->has_value()) {
      Cause cause = Cause::returned(std::move(returned_->error()));
      if (fate_ == Fate::keep) return error(OnceReason::failed, std::move(cause));
      return error(fate_ == Fate::free ? OnceReason::not_executed : OnceReason::outcome_unknown,
                   std::move(cause));
    }
    if constexpr (std::is_void_v<T>) {
      return {};
    } else {
      return std::move(**returned_);
    }
  }

  [[nodiscard]] std::unexpected<OnceError> error(OnceReason reason, Cause cause) const {
    return std::unexpected{OnceError{.reason = reason, .name = name_, .cause = std::move(cause)}};
  }

  F& callee_;
  const std::string& name_;
  std::optional<Returned> returned_;
  Fate fate_ = Fate::keep;
};

}  // namespace ballast::detail
