#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ballast/core/time.hpp"

// The settings of each stage, with their defaults. Members are named as the keys of the configuration
// file are. A share is a fraction: 0.5 is 50%.

namespace ballast {

/// Switches a stage off: `.breaker = ballast::off`.
struct Off {
  template <class Stage>
    requires requires(Stage stage) { stage.enabled = false; }
  constexpr operator Stage() const {  // NOLINT(*-explicit-*)
    Stage stage;
    stage.enabled = false;
    return stage;
  }
};
inline constexpr Off off;

struct Rate {
  double calls = 0;
  Duration per = std::chrono::seconds{1};
};

[[nodiscard]] constexpr Rate per_second(double calls) { return {.calls = calls}; }

enum class RateAlgorithm : std::uint8_t {
  token_bucket,    ///< Allows a burst, then the rate.
  leaky_bucket,    ///< Spaces calls evenly, making them wait.
  sliding_window,  ///< Never allows more than `rate.calls` in any span of `rate.per`.
};

struct RateLimitSettings {
  /// There is no limit until this is set.
  std::optional<Rate> rate{};
  /// For the token bucket. By default, one second's calls and at least one.
  std::optional<std::uint32_t> burst{};
  RateAlgorithm algorithm = RateAlgorithm::token_bucket;
  /// For the leaky bucket: the longest that a call waits for its turn. By default, one second.
  std::optional<Duration> max_wait{};
  bool enabled = true;
};

struct BreakerSettings {
  double failure_rate = 0.5;
  /// By default, 80% of the policy's timeout.
  std::optional<Duration> slow_call{};
  double slow_rate = 0.6;
  std::uint32_t min_calls = 20;
  /// A span of time, or a count of calls.
  std::variant<Duration, int> window = std::chrono::seconds{10};
  Duration open_for = std::chrono::seconds{10};
  std::uint32_t probes = 5;
  bool enabled = true;
};

struct BulkheadSettings {
  std::uint32_t limit = 1024;
  /// How long a call may queue for a permit. With zero there is no queue.
  Duration max_wait{};
  std::uint32_t max_queue = 1024;
  bool enabled = true;
};

enum class Jitter : std::uint8_t { full, equal, decorrelated, none };

struct RetrySettings {
  /// The first included.
  std::uint32_t attempts = 3;
  /// By default, what is left of the deadline.
  Duration attempt_timeout = forever;
  Duration backoff = std::chrono::milliseconds{50};
  double multiplier = 2;
  Duration max_backoff = std::chrono::seconds{1};
  Jitter jitter = Jitter::full;
  /// The retries that each call earns. Without a value, retries are not budgeted.
  std::optional<double> budget = 0.1;
  bool enabled = true;
};

/// Everything about how one dependency is called, in the order in which the stages run.
struct PolicySettings {
  std::string name{};
  /// The replicas to choose between. They are only names to the core, and there may be none.
  std::vector<std::string> endpoints{};
  RateLimitSettings rate_limit{};
  BreakerSettings breaker{};
  BulkheadSettings bulkhead{};
  /// The whole call, waits and retries included. `forever` switches it off.
  Duration timeout = std::chrono::seconds{10};
  /// Also limited to a third of the time left.
  Duration connect_timeout = std::chrono::seconds{1};
  RetrySettings retry{};
  /// How many long-lived streams may run outside the bulkhead.
  std::uint32_t max_streams = 1024;
};

/// A setting that cannot work.
struct Flaw {
  std::string key;      ///< Such as "breaker.failure_rate".
  std::string message;  ///< Continues a sentence that starts with the key: "must be at most 100%".
};

[[nodiscard]] std::vector<Flaw> flaws_in(const RateLimitSettings& settings);
[[nodiscard]] std::vector<Flaw> flaws_in(const BreakerSettings& settings);
[[nodiscard]] std::vector<Flaw> flaws_in(const BulkheadSettings& settings);
[[nodiscard]] std::vector<Flaw> flaws_in(const RetrySettings& settings);
[[nodiscard]] std::vector<Flaw> flaws_in(const PolicySettings& settings);

/// Throws `std::invalid_argument`, naming every flaw, unless there are none.
void refuse(const std::vector<Flaw>& flaws);

/// Returns `settings` if they are sound, for use in a constructor's initialisers.
template <class Settings>
[[nodiscard]] Settings checked(Settings settings) {
  refuse(flaws_in(settings));
  return settings;
}

}  // namespace ballast
