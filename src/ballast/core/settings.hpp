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

/// Stands first in a stage whose first setting is a number, which `.retry = false` would otherwise set.
struct NamedSettingsOrOff {
  constexpr NamedSettingsOrOff() = default;

  bool operator==(const NamedSettingsOrOff&) const = default;
};

/// Leaves a setting for Ballast to learn: `.limit = ballast::adaptive`.
struct Adaptive {};
inline constexpr Adaptive adaptive;

template <class T>
struct OrAdaptive {
  // NOLINTBEGIN(*-explicit-*)
  constexpr OrAdaptive(Adaptive /*adaptive*/) {}
  constexpr OrAdaptive(T value) : fixed{value} {}
  template <class Rep, class Period>
  constexpr OrAdaptive(std::chrono::duration<Rep, Period> value) : fixed{value} {}
  // NOLINTEND(*-explicit-*)

  bool operator==(const OrAdaptive&) const = default;

  std::optional<T> fixed;
};

enum class Mode : std::uint8_t {
  enforce,
  observe,  ///< Counts what the stage would have refused, and refuses nothing.
};

struct Rate {
  double calls = 0;
  Duration per = std::chrono::seconds{1};

  bool operator==(const Rate&) const = default;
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
  /// If not empty, each tenant has its own limit. The text says how tenants are told apart, which is for a
  /// driver to read.
  std::string per{};
  /// By default, the policy's.
  std::optional<Mode> mode{};
  bool enabled = true;

  [[nodiscard]] bool is_per_tenant() const { return enabled && rate && !per.empty(); }
  bool operator==(const RateLimitSettings&) const = default;
};

struct BreakerSettings {
  NamedSettingsOrOff guard{};
  double failure_rate = 0.5;
  /// By default, 80% of the policy's timeout.
  std::optional<Duration> slow_call{};
  double slow_rate = 0.6;
  std::uint32_t min_calls = 20;
  /// A span of time, or a count of calls.
  std::variant<Duration, int> window = std::chrono::seconds{10};
  Duration open_for = std::chrono::seconds{10};
  std::uint32_t probes = 5;
  std::optional<Mode> mode{};
  bool enabled = true;

  bool operator==(const BreakerSettings&) const = default;
};

struct BulkheadSettings {
  NamedSettingsOrOff guard{};
  OrAdaptive<std::uint32_t> limit = 1024;
  /// How long a call may queue for a permit. With zero there is no queue.
  Duration max_wait{};
  std::uint32_t max_queue = 1024;
  std::string per{};
  /// With `per`, the limit for all tenants together. By default, 1024 or `limit`, whichever is more.
  std::optional<std::uint32_t> total{};
  std::optional<Mode> mode{};
  bool enabled = true;

  [[nodiscard]] bool is_per_tenant() const { return enabled && !per.empty(); }
  bool operator==(const BulkheadSettings&) const = default;
};

enum class Jitter : std::uint8_t { full, equal, decorrelated, none };

struct RetrySettings {
  NamedSettingsOrOff guard{};
  /// The first included.
  std::uint32_t attempts = 3;
  /// By default, what is left of the deadline.
  OrAdaptive<Duration> attempt_timeout = forever;
  Duration backoff = std::chrono::milliseconds{50};
  double multiplier = 2;
  Duration max_backoff = std::chrono::seconds{1};
  Jitter jitter = Jitter::full;
  /// The retries that each call earns. Without a value, retries are not budgeted.
  std::optional<double> budget = 0.1;
  /// If not empty, each tenant has a budget of its own as well.
  std::string per{};
  bool enabled = true;

  [[nodiscard]] bool is_per_tenant() const { return enabled && budget && !per.empty(); }
  bool operator==(const RetrySettings&) const = default;
};

/// Of the recent latencies.
struct Percentile {
  double share = 0;

  bool operator==(const Percentile&) const = default;
};
inline constexpr Percentile p95{0.95};

struct HedgeSettings {
  /// There is no hedging until this or `tied` is set.
  std::optional<std::variant<Duration, Percentile>> after{};
  /// The hedges that each read earns.
  double budget = 0.1;
  /// Sends both copies at once, for endpoints that cancel each other's.
  bool tied = false;
  bool enabled = true;

  [[nodiscard]] bool is_on() const { return enabled && (after || tied); }
  bool operator==(const HedgeSettings&) const = default;
};

/// What one tenant has in place of the limits that are set `per` tenant.
struct TenantSettings {
  std::string name{};
  std::optional<Rate> rate{};
  std::optional<std::uint32_t> burst{};
  /// Of its bulkhead.
  std::optional<std::uint32_t> limit{};
  /// Of its retries.
  std::optional<double> budget{};

  [[nodiscard]] RateLimitSettings apply_to(RateLimitSettings usual) const;
  [[nodiscard]] BulkheadSettings apply_to(BulkheadSettings usual) const;
  bool operator==(const TenantSettings&) const = default;
};

/// An operator's override of a breaker.
enum class Force : std::uint8_t { none, open, closed };

enum class FallbackForce : std::uint8_t {
  none,
  active,    ///< Calls that the fallback may take go straight to it.
  disabled,  ///< No call falls back.
};

/// The overrides that hold unless others are forced while the program runs.
struct ForceSettings {
  Force breaker = Force::none;
  FallbackForce fallback = FallbackForce::none;

  bool operator==(const ForceSettings&) const = default;
};

/// Everything about how one dependency is called, in the order in which the stages run.
struct PolicySettings {
  std::string name{};
  /// The replicas to choose between. They are only names to the core, and there may be none.
  std::vector<std::string> endpoints{};
  /// The zone of each endpoint, or none at all. A hedge goes to another zone if it can.
  std::vector<std::string> zones{};
  RateLimitSettings rate_limit{};
  BreakerSettings breaker{};
  BulkheadSettings bulkhead{};
  /// The whole call, waits and retries included. `forever` switches it off.
  Duration timeout = std::chrono::seconds{10};
  /// Also limited to a third of the time left.
  Duration connect_timeout = std::chrono::seconds{1};
  /// Taken off a caller's deadline, for its own work after the call; at most half of the time left.
  Duration reserve{};
  RetrySettings retry{};
  HedgeSettings hedge{};
  /// How many long-lived streams may run outside the bulkhead.
  std::uint32_t max_streams = 1024;
  std::vector<TenantSettings> tenants{};
  /// How many other tenants each stage keeps apart.
  std::uint32_t max_tenants = 100'000;
  /// Of the rate limit, the breaker and the bulkhead, unless they have their own.
  Mode mode = Mode::enforce;
  ForceSettings force{};

  /// The `per` of the stages that have one; empty if none has.
  [[nodiscard]] const std::string& per() const;
  bool operator==(const PolicySettings&) const = default;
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
[[nodiscard]] std::vector<Flaw> flaws_in(const HedgeSettings& settings);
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
