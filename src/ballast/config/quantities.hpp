#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <variant>

#include "ballast/config/text.hpp"
#include "ballast/core/settings.hpp"

// Numbers and their units. None may be negative.

namespace ballast::config {

inline constexpr Duration longest_span = std::chrono::days{3650};

[[nodiscard]] Parsed<bool> parse_switch(std::string_view text);                         ///< on, false
[[nodiscard]] Parsed<double> parse_number(std::string_view text);                       ///< 1.5
[[nodiscard]] Parsed<std::uint32_t> parse_count(std::string_view text);                 ///< 20
[[nodiscard]] Parsed<double> parse_percentage(std::string_view text);                   ///< 50%, giving 0.5
[[nodiscard]] Parsed<Duration> parse_duration(std::string_view text);                   ///< 0.5s, 1m30s
[[nodiscard]] Parsed<Rate> parse_rate(std::string_view text);                           ///< 100/s, 10/30s
[[nodiscard]] Parsed<std::size_t> parse_size(std::string_view text);                    ///< 64KiB
[[nodiscard]] Parsed<std::size_t> parse_byte_rate(std::string_view text);               ///< 1KiB/s
[[nodiscard]] Parsed<std::variant<Duration, int>> parse_window(std::string_view text);  ///< 10s, 100

/// What `parse_duration` reads back exactly, such as "800ms", "2.5s" or "24h"; "off" for `forever`.
[[nodiscard]] std::string duration_text(Duration span);

/// "p99.9" or "50ms".
[[nodiscard]] Parsed<std::variant<Duration, Percentile>> parse_delay(std::string_view text);

}  // namespace ballast::config
