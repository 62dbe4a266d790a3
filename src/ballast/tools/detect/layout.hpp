#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "ballast/config/text.hpp"
#include "ballast/core/time.hpp"
#include "ballast/tools/detect/moment.hpp"

namespace ballast::tools::detect {

/// Where the lines of a trace have their times.
struct Layout {
  /// A space stands for any run of blanks. Without a value, a line is one time.
  std::optional<char> separator{};
  /// From zero.
  std::size_t column = 0;
  bool has_heading = false;
  /// Of bare numbers, if the heading names it.
  std::optional<Duration> unit{};

  /// Empty if the line is too short.
  [[nodiscard]] std::string_view field_in(std::string_view line) const;
  [[nodiscard]] std::optional<Moment> moment_in(std::string_view line) const;
};

/// Judges by the first line. `column` is a heading or a number from 1, or empty if the user named none; then
/// a column is chosen only where no other could be meant.
[[nodiscard]] config::Parsed<Layout> layout_of(std::string_view line, std::string_view column);

/// Why this text is not a time, and what one looks like.
[[nodiscard]] std::string not_a_time(std::string_view text);

}  // namespace ballast::tools::detect
