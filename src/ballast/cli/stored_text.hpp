#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <boost/json/string.hpp>
#include <fmt/chrono.h>

#include "ballast/config/text.hpp"

// Values from a store, as the commands print them.

namespace ballast::cli {

inline constexpr std::size_t widest_cell = 48;

[[nodiscard]] inline std::string in_utc(std::int64_t milliseconds) {
  return fmt::format("{:%FT%T}Z", fmt::gmtime(static_cast<std::time_t>(milliseconds / 1000)));
}

[[nodiscard]] inline std::string or_dash(const std::string& text) { return text.empty() ? "-" : text; }

/// One line of a record, or none if the value is empty.
[[nodiscard]] inline std::string labelled(std::string_view label, std::string_view value) {
  return value.empty() ? "" : fmt::format("{:<9}{}\n", label, config::visible(value));
}

/// A line of UTF-8 stays as it is. JSON has no way to hold other bytes.
[[nodiscard]] inline boost::json::string json_text(std::string_view bytes) {
  return {config::parse_line(bytes).value_or(config::visible(bytes))};
}

}  // namespace ballast::cli
