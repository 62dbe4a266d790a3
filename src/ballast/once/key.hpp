#pragma once

#include <concepts>
#include <stop_token>
#include <string>
#include <string_view>

#include "ballast/core/pinned.hpp"
#include "ballast/durable/keys/key.hpp"
#include "ballast/once/codec.hpp"

namespace ballast {

/// A key, and what else the caller says about its use.
struct Key {
  /// Chosen by whoever retries: 1 to 255 bytes.
  std::string_view key{};
  /// Gives each account its own keys.
  std::string_view scope{};
  /// Who is calling. Nobody else gets the result. Only a hash is stored.
  std::string_view caller{};
  /// What an operator sees of the request.
  std::string_view summary{};
  /// These end a wait for another run, and never a run.
  Instant deadline = never;
  std::stop_token stop{};
};

template <class T>
concept FingerprintPart = std::convertible_to<const T&, std::string_view> || Storable<T>;

/// All that must be the same for a request to be a repeat, such as `{card, amount}`. Only a hash is stored.
class Fingerprint {
 public:
  template <FingerprintPart First, FingerprintPart... Rest>
  Fingerprint(const First& first, const Rest&... rest)  // NOLINT(*-explicit-*)
      : digest_{durable::Digest::of({bytes_of(first), bytes_of(rest)...})} {}

  [[nodiscard]] const durable::Digest& digest() const { return digest_; }

 private:
  template <class T>
  static auto bytes_of(const T& part) {
    if constexpr (std::convertible_to<const T&, std::string_view>) {
      return std::string_view{part};
    } else {
      return Codec<T>::encode(part);
    }
  }

  durable::Digest digest_;
};

/// What a callee is told about its run under a key. It is valid until the callee returns.
class Run : Pinned {
 public:
  Run(const durable::KeyUse& use, bool rerun)
      : deadline{after(std::chrono::steady_clock::now(), use.rules.run_limit)},
        is_rerun{rerun},
        id_{use.id} {}

  /// The end of `run_limit`, after which repeats take the outcome for unknown.
  const Instant deadline;
  /// An earlier run may have had its effect.
  const bool is_rerun;

  /// The key for one call that this run makes. It is the same in every run under this key.
  [[nodiscard]] std::string step_key(std::string_view dependency, std::string_view step) const {
    return durable::step_key(id_, dependency, step);
  }

  /// Says that this run has had no effect and will have none, so that its key is freed however it ends.
  void did_nothing() { executed_ = Executed::no; }
  [[nodiscard]] Executed executed() const { return executed_; }

 private:
  const durable::Digest id_;
  Executed executed_ = Executed::maybe;
};

}  // namespace ballast
