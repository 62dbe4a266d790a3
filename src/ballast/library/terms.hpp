#pragma once

#include <algorithm>
#include <optional>
#include <stop_token>

#include "ballast/core/call/terms.hpp"
#include "ballast/library/classifier.hpp"
#include "ballast/library/context.hpp"

namespace ballast {

/// What the caller says about one call.
struct Terms {
  /// By default a write, or for an HTTP request what its method says.
  std::optional<Safety> safety{};
  /// It can only shorten the policy's timeout.
  Instant deadline = never;
  /// Cancels the call.
  std::stop_token stop{};
  /// Of the request that this call is made for.
  Context context{};
  /// By default, the context's.
  std::optional<Priority> priority{};
  /// For the stages that are set `per` tenant.
  Tenant tenant{};
  /// Asked before the policy's.
  Classifier classifier{};

  // The rest is for drivers.

  [[nodiscard]] Safety safety_or_write() const { return safety.value_or(Safety::write); }

  [[nodiscard, gnu::always_inline]] CallTerms for_call(bool may_overlap, bool has_fallback) const {
    return {.safety = safety_or_write(),
            .priority = priority.value_or(context.priority),
            .retries = context.retries,
            .trusts_retries = context.caller == Caller::trusted,
            .may_overlap = may_overlap,
            .has_fallback = has_fallback,
            .deadline = std::min(deadline, context.deadline),
            .tenant = tenant};
  }
};

/// A safety that also stands for the terms that say nothing else.
struct SafetyMark {
  Safety safety;

  constexpr operator Safety() const { return safety; }   // NOLINT(*-explicit-*)
  operator Terms() const { return {.safety = safety}; }  // NOLINT(*-explicit-*)
};

inline constexpr SafetyMark read_only{Safety::read_only};
inline constexpr SafetyMark idempotent{Safety::idempotent};

}  // namespace ballast
