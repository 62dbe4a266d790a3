#pragma once

#include <cstddef>
#include <expected>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "ballast/core/stale/store.hpp"
#include "ballast/library/policy.hpp"

namespace ballast {

struct StaleSettings {
  Duration max_age = std::chrono::minutes{5};
  /// In bytes, with keys and bookkeeping. One copy may take an eighth.
  std::size_t limit = std::size_t{32} << 20U;
};

/// The `fallback_cause` of a call that found no copy.
struct NoStaleCopy : std::runtime_error {
  NoStaleCopy() : std::runtime_error{"no stale copy"} {}
};

template <class T>
struct [[nodiscard]] AgedResult : Result<T> {
  /// Has a value only if the result is a copy.
  std::optional<Duration> age;
};

namespace detail {

template <class T>
std::size_t heap_bytes(const T& value) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    return 0;
  } else {
    static_assert(std::ranges::contiguous_range<T>, "give StaleCopies a function that measures this type");
    std::size_t bytes = std::ranges::size(value) * sizeof(std::ranges::range_value_t<T>);
    if constexpr (!std::is_trivially_copyable_v<std::ranges::range_value_t<T>>) {
      for (const auto& element : value) bytes += heap_bytes(element);
    }
    return bytes;
  }
}

}  // namespace detail

/// Remembers the successes of reads, and answers from them when a later read fails. A key must hold all that
/// the value depends on, above all whose it is. Copies of this are handles to the same store. Thread-safe.
template <std::copy_constructible T>
class StaleCopies {
  struct Shelf;

 public:
  /// The bytes that a value owns beyond its own size.
  using Measure = std::function<std::size_t(const T&)>;

  /// One read's part: give it to the call as its fallback, and then give it the result.
  class Read {
   public:
    std::expected<T, NoStaleCopy> operator()() const {
      const auto found = shelf_->store.find(state_->key, shelf_->max_age, clock_.now());
      if (!found) return std::unexpected{NoStaleCopy{}};
      state_->age = found->age;
      return *static_cast<const T*>(found->value.get());
    }

    /// Keeps a success. If the dependency turned the read down, its copy is dropped.
    AgedResult<T> remember(Result<T> result) const {
      if (result && result.reason() == Reason::ok) {
        shelf_->store.keep(state_->key, std::make_shared<const T>(*result),
                           sizeof(T) + shelf_->measure(*result), state_->began, clock_.now());
      } else if (is_healthy(result.reason())) {
        shelf_->store.drop(state_->key);
      }
      const std::optional<Duration> age = result.from_fallback() ? state_->age : std::nullopt;
      return {std::move(result), age};
    }

   private:
    friend StaleCopies;

    /// Shared, because an asynchronous call holds its own copy of the fallback.
    struct State {
      StaleKey key;
      StaleStore::Mark began;
      std::optional<Duration> age{};
    };

    Read(const StaleCopies& copies, const Policy& policy, StaleKey&& key)
        : shelf_{copies.shelf_},
          clock_{policy.state()->options.clock},
          state_{std::make_shared<State>(State{.key = std::move(key), .began = shelf_->store.mark()})} {}

    std::shared_ptr<Shelf> shelf_;
    Clock clock_;
    std::shared_ptr<State> state_;
  };

  explicit StaleCopies(StaleSettings settings = {}, Measure measure = detail::heap_bytes<T>)
      : shelf_{std::make_shared<Shelf>(settings, std::move(measure))} {}

  /// Calls `callee` as a read, whatever safety the terms give.
  template <Callee C>
  AgedResult<T> read(const Policy& policy, StaleKey key, C&& callee, Terms terms = {}) const {
    terms.safety = Safety::read_only;
    const Read one = begin(policy, std::move(key));
    return one.remember(policy.call(terms, std::forward<C>(callee), one));
  }

  /// For a call that is made some other way, such as `async_call`. It must be a read.
  [[nodiscard]] Read begin(const Policy& policy, StaleKey key) const {
    return {*this, policy, std::move(key)};
  }

  /// Drops every asker's copy, as after a write.
  void invalidate(std::string_view subject) const { shelf_->store.drop_subject(subject); }

  [[nodiscard]] std::size_t bytes() const { return shelf_->store.bytes(); }

 private:
  struct Shelf {
    Shelf(const StaleSettings& settings, Measure measure_value)
        : store{settings.limit}, max_age{settings.max_age}, measure{std::move(measure_value)} {}

    StaleStore store;
    Duration max_age;
    Measure measure;
  };

  std::shared_ptr<Shelf> shelf_;
};

}  // namespace ballast
