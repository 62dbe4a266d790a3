#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "ballast/core/time.hpp"
#include "ballast/durable/digest.hpp"
#include "ballast/durable/message.hpp"

namespace ballast::durable {

inline constexpr std::size_t longest_key = 255;

/// Keys are equal only within one service and scope.
struct KeyName {
  std::string service{};
  std::string scope{};
  std::string key{};

  [[nodiscard]] Digest id() const { return Digest::of({"key", service, scope, key}); }
};

/// What must be the same for a request to be a repeat.
struct Fingerprint {
  Digest request{};
  Digest caller{};
};

struct KeyRules {
  /// How long a result is kept.
  Duration ttl = std::chrono::hours{24};
  /// A run that has not ended a little after this has an unknown outcome, even if its owner lives.
  Duration run_limit = std::chrono::seconds{60};
  /// How long an expired key stays in the archive. Zero keeps it out.
  Duration archive{};
  /// Whether a repeat runs again if the outcome is unknown.
  bool rerun = false;
};

/// One request's use of a key.
struct KeyUse {
  KeyName name{};
  Fingerprint fingerprint{};
  /// For the operator, such as "POST /pay".
  std::string summary{};
  KeyRules rules{};
  Digest id = name.id();
};

enum class Verdict : std::uint8_t {
  absent,   ///< Nobody has used the key. Only a search says this.
  claimed,  ///< This request is the one to run.
  replay,
  in_progress,
  unknown,
  mismatch,
  other_caller,
};

/// Nothing if `asked` repeats `first`.
[[nodiscard]] inline std::optional<Verdict> difference_of(const Fingerprint& first,
                                                          const Fingerprint& asked) {
  if (first.request != asked.request) return Verdict::mismatch;
  return first.caller != asked.caller ? std::optional{Verdict::other_caller} : std::nullopt;
}

struct Finding {
  Verdict verdict = Verdict::absent;
  /// Of a replay.
  Message reply{};
  /// Of a claim: an earlier run has an unknown outcome.
  bool is_rerun = false;
};

/// The key of one call that is made on behalf of the key with this id.
[[nodiscard]] inline std::string step_key(const Digest& id, std::string_view dependency,
                                          std::string_view step) {
  return Digest::of({"step", id.view(), dependency, step}).hex();
}

}  // namespace ballast::durable
