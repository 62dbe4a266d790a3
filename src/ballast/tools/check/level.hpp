#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "ballast/config/model.hpp"
#include "ballast/core/outcome.hpp"

namespace ballast::tools::check {

/// Stands for all the requests that a level treats alike.
struct Request {
  bool is_read = false;
  bool has_key = false;
  /// HTTP itself promises that repeating it does no harm.
  bool is_harmless = false;
  Safety safety = Safety::write;
};

/// One set of rules: a route's, or, with an empty `match`, a dependency's own.
struct Level : config::Route {
  explicit Level(config::Route route);

  [[nodiscard]] const PolicySettings& policy() const { return rules.policy; }

  /// The line of the first of `keys` that the file sets, or else of the level itself.
  [[nodiscard]] int line_among(std::initializer_list<std::string_view> keys) const;
  /// Whether the file sets one of `keys`, here or in a level above.
  [[nodiscard]] bool sets(std::initializer_list<std::string_view> keys) const;

  /// The most that any of its requests gets, hedges aside.
  [[nodiscard]] std::uint32_t attempts() const;
  [[nodiscard]] bool retries() const { return attempts() > 1; }
  [[nodiscard]] bool hedges(const Request& request) const;

  // Each of these is `forever` if nothing bounds it.
  [[nodiscard]] Duration timeout() const;
  [[nodiscard]] Duration attempt_timeout() const;
  /// All the attempts at their longest, without the pauses, if the timeout let them run.
  [[nodiscard]] Duration busy_time() const;
  /// The pauses between them at their longest.
  [[nodiscard]] Duration backoff_time() const;
  [[nodiscard]] Duration retry_time() const;

  std::vector<Request> requests;
};

/// The `slow_call` that a breaker takes under this timeout unless it is given one.
[[nodiscard]] Duration usual_slow_call(Duration timeout);

}  // namespace ballast::tools::check
