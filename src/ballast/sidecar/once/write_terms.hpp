#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <string>

#include "ballast/http/stream.hpp"
#include "ballast/sidecar/dependency.hpp"
#include "ballast/sidecar/once/refusal.hpp"

namespace ballast::sidecar {

/// What a write brings to its route's guards.
struct WriteTerms {
  /// Reads the head, and says what is missing or malformed.
  [[nodiscard]] static std::expected<WriteTerms, Refusal> of(http::ServerStream& caller,
                                                             const Dependency& dependency,
                                                             const config::Rules& rules);

  /// Whether `add_body` must follow.
  [[nodiscard]] bool needs_body() const { return key || (token && token->empty()); }
  [[nodiscard]] std::optional<Refusal> add_body(const http::Head& request, std::string_view body);

  std::optional<durable::KeyUse> key{};
  /// Empty while it is still to be found in a form.
  std::optional<std::string> token{};
  std::optional<std::int64_t> fencing_token{};
};

/// The request's key without its quotes. Nothing if it has none.
[[nodiscard]] std::expected<std::optional<std::string>, Refusal> idempotency_key_of(
    const http::Head& request);

/// The same with its scope and its caller's fingerprint, whether or not `rules` guard it.
[[nodiscard]] std::expected<std::optional<durable::KeyUse>, Refusal> key_use_of(http::ServerStream& caller,
                                                                                const Dependency& dependency,
                                                                                const config::Rules& rules);

/// The other half of a fingerprint.
[[nodiscard]] durable::Digest hash_of_request(const http::Head& request, std::string_view body,
                                              const durable::Digest& salt);

/// For the operator. It leaves out the query, which can hold secrets.
[[nodiscard]] std::string summary_of(const http::Head& request);

/// A `run_limit`, or its default.
[[nodiscard]] inline Duration run_limit_of(std::optional<Duration> set, const config::Rules& rules) {
  const Duration timeout = rules.policy.timeout;
  return set.value_or(
      std::max<Duration>(std::chrono::seconds{60}, timeout == forever ? Duration{} : timeout));
}

}  // namespace ballast::sidecar
