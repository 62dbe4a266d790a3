#pragma once

#include <stop_token>

#include "ballast/library/classifier.hpp"

namespace ballast {

/// What the caller says about one call.
struct Terms {
  Safety safety = Safety::write;
  /// It can only shorten the policy's timeout.
  Instant deadline = never;
  /// Cancels the call.
  std::stop_token stop{};
  /// Asked before the policy's.
  Classifier classifier{};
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
