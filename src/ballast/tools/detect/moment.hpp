#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace ballast::tools::detect {

/// One time, as a trace spells it.
struct Moment {
  enum class Form : std::uint8_t {
    number,       ///< 12.5, in a unit that the text does not name
    duration,     ///< 12500ms
    date,         ///< 2027-01-02T15:04:05.250Z
    time_of_day,  ///< 15:04:05.250
  };

  Form form;
  /// In seconds, unless it is a bare number.
  double value;
};

/// Quotes or brackets may surround it. Any text may follow a date or a time of day, as in a log.
[[nodiscard]] std::optional<Moment> parse_moment(std::string_view text, bool decimal_comma = false);

}  // namespace ballast::tools::detect
