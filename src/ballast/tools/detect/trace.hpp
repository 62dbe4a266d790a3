#pragma once

#include <expected>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/config/load.hpp"

namespace ballast::tools::detect {

/// When one peer's heartbeats arrived.
struct Trace {
  /// From each to the next. At least two are longer than zero.
  std::vector<Duration> gaps{};
  Duration length{};
  /// The median of those that are not zero.
  Duration usual_gap{};
  Duration longest_gap{};
  /// The line of the heartbeat that ended it.
  int longest_gap_line = 0;
  /// What bare numbers were taken to count, if only their size told.
  std::optional<Duration> guessed_unit{};
};

/// What the user says of a file.
struct TraceHints {
  /// A heading, or a number from 1.
  std::string column{};
  /// Of bare numbers.
  std::optional<Duration> unit{};
};

/// Reads a time from each line, or gives the first few problems. `name` stands for the file in those.
[[nodiscard]] std::expected<Trace, std::vector<config::Problem>> parse_trace(std::string_view text,
                                                                             std::string_view name,
                                                                             const TraceHints& hints = {});

}  // namespace ballast::tools::detect
