#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "ballast/once/keeper.hpp"
#include "ballast/once/store.hpp"
#include "ballast/once/transaction.hpp"

namespace ballast {

enum class InProgress : std::uint8_t { reject, wait };
enum class OnUnknown : std::uint8_t { refuse, rerun };
enum class OnStoreFailure : std::uint8_t { closed, open };

/// A run that the store does not know of.
struct Unguarded {
  const Key& key;
  std::string_view store_failure;
};

struct KeySettings {
  /// Keys of different names never meet.
  std::string name{};
  /// How long a result is kept. It must outlast the latest retry.
  Duration ttl = std::chrono::hours{24};
  /// How long an expired key stays in the archive.
  Duration archive{};
  /// In bytes, as encoded. A larger result reaches only its first caller.
  std::size_t max_result = std::size_t{1} << 20U;
  Duration run_limit = std::chrono::seconds{60};
  InProgress in_progress = InProgress::reject;
  OnUnknown on_unknown = OnUnknown::refuse;
  OnStoreFailure on_store_failure = OnStoreFailure::closed;
  /// Required by `open`, and called before each run that it allows. If it throws, nothing runs.
  std::function<void(const Unguarded&)> record_unguarded{};
};

/// Where Ballast's rows go.
template <class P>
concept StoreOrTransaction = std::same_as<P, Store> || std::same_as<P, Transaction>;

/// A function of `Run&` or of nothing.
template <class F>
concept KeyedCallee = std::invocable<F&, Run&> || std::invocable<F&>;

/// The idempotency keys of one kind of request. Thread-safe.
class Keys {
 public:
  /// Throws `std::invalid_argument` if the settings cannot work.
  explicit Keys(KeySettings settings);

  /// Runs `callee` on this thread unless `key` has been used, and returns a `Once` of the first run's result.
  /// The callee returns a value, nothing or a `std::expected`, and its exceptions pass through.
  template <StoreOrTransaction P, KeyedCallee F>
  auto once(const P& place, const Key& key, const Fingerprint& request, F&& callee) const {
    detail::Keeper<std::remove_reference_t<F>> keeper{callee, settings_.name};
    return keeper.conclude(use(place, key, request, std::ref(keeper)));
  }

  template <StoreOrTransaction P, std::convertible_to<std::string_view> Text, KeyedCallee F>
  auto once(const P& place, const Text& key, const Fingerprint& request, F&& callee) const {
    return once(place, Key{.key = key}, request, std::forward<F>(callee));
  }

 private:
  [[nodiscard]] detail::Ruling use(const Store& store, const Key& key, const Fingerprint& request,
                                   const detail::Work& work) const;
  [[nodiscard]] detail::Ruling use(const Transaction& transaction, const Key& key, const Fingerprint& request,
                                   const detail::Work& work) const;

  KeySettings settings_;
};

}  // namespace ballast
