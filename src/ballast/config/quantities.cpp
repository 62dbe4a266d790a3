#include "ballast/config/quantities.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <utility>

namespace ballast::config {
namespace {

/// A name, and its worth in nanoseconds or bytes.
using Unit = std::pair<std::string_view, double>;

constexpr double second = 1e9;
constexpr double minute = 60 * second;
constexpr double hour = 60 * minute;
constexpr double day = 24 * hour;
constexpr auto time_units = std::to_array<Unit>({{"ns", 1},
                                                 {"us", 1e3},
                                                 {"\u00B5s", 1e3},
                                                 {"\u03BCs", 1e3},
                                                 {"ms", 1e6},
                                                 {"s", second},
                                                 {"sec", second},
                                                 {"second", second},
                                                 {"seconds", second},
                                                 {"m", minute},
                                                 {"min", minute},
                                                 {"minute", minute},
                                                 {"minutes", minute},
                                                 {"h", hour},
                                                 {"hour", hour},
                                                 {"hours", hour},
                                                 {"d", day},
                                                 {"day", day},
                                                 {"days", day}});

constexpr double gibibyte = 1024.0 * 1024 * 1024;
constexpr auto size_units = std::to_array<Unit>({{"B", 1},
                                                 {"KiB", 1024},
                                                 {"MiB", 1024.0 * 1024},
                                                 {"GiB", gibibyte},
                                                 {"kB", 1e3},
                                                 {"KB", 1e3},
                                                 {"MB", 1e6},
                                                 {"GB", 1e9}});

constexpr double longest_duration = static_cast<double>(longest_span.count());
constexpr double largest_count = 1e9;

std::optional<double> worth_of(std::string_view name, std::span<const Unit> units) {
  const auto unit = std::ranges::find(units, name, &Unit::first);
  return unit == units.end() ? std::nullopt : std::optional{unit->second};
}

struct Leading {
  double number;
  std::string_view rest;
};

/// The number that `text` starts with. `expected` describes the whole value.
Parsed<Leading> leading_number(std::string_view text, std::string_view expected) {
  if (text.starts_with('-')) return std::unexpected{"it must not be negative"};
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] =
      std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number);
  if (error != std::errc{} || !std::isfinite(number) || std::signbit(number)) {
    return std::unexpected{"write " + std::string{expected}};
  }
  const std::string_view rest{end, std::to_address(text.end())};
  if (rest.starts_with(',')) {
    return std::unexpected{"a comma in a number is ambiguous; write 1000 or 0.5"};
  }
  return Leading{.number = number, .rest = trimmed(rest)};
}

Parsed<double> bare_number(std::string_view text, std::string_view expected) {
  const auto leading = leading_number(text, expected);
  if (!leading) return std::unexpected{leading.error()};
  if (!leading->rest.empty()) return std::unexpected{"write " + std::string{expected}};
  return leading->number;
}

/// What follows the slash of a rate: "s", or "30s".
Parsed<Duration> parse_period(std::string_view text) {
  text = trimmed(text);
  auto period = parse_duration((worth_of(text, time_units) ? "1" : "") + std::string{text});
  if (period && *period > Duration::zero()) return period;
  return std::unexpected{"after the slash write s, min, h or a duration such as 30s"};
}

}  // namespace

Parsed<bool> parse_switch(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "on" || word == "true" || word == "yes") return true;
  if (word == "off" || word == "false" || word == "no") return false;
  return std::unexpected{suggestion(text, std::to_array<std::string_view>({"on", "off", "true", "false"}))};
}

Parsed<double> parse_number(std::string_view text) { return bare_number(text, "a number, as in 1.5"); }

Parsed<std::uint32_t> parse_count(std::string_view text) {
  const auto number = bare_number(text, "a whole number, as in 20");
  if (!number) return std::unexpected{number.error()};
  // Where a point groups thousands, 1.000 is not 1.
  if (*number != std::floor(*number) || text.ends_with(".000")) {
    return std::unexpected{"write a whole number without a point, as in 20"};
  }
  if (*number > largest_count) return std::unexpected{"it must be at most 1000000000"};
  return static_cast<std::uint32_t>(*number);
}

Parsed<double> parse_percentage(std::string_view text) {
  const auto leading = leading_number(text, "a percentage, as in 50%");
  if (!leading) return std::unexpected{leading.error()};
  if (leading->rest == "%") return leading->number / 100;
  return std::unexpected{leading->rest.empty()
                             ? "a bare number is ambiguous; a percentage needs its sign, as in 50%"
                             : "write a percentage, as in 50%"};
}

std::string duration_text(Duration span) {
  using namespace std::chrono_literals;
  if (span == forever) return "off";
  if (span == 0s) return "0s";
  if (span > 1s && span % 1s != 0s && span % 100ms == 0s)
    return std::to_string(span / 1s) + "." + std::to_string(span % 1s / 100ms) + "s";
  using Whole = std::pair<Duration, const char*>;
  for (const auto& [unit, name] : {Whole{1h, "h"}, {1min, "m"}, {1s, "s"}, {1ms, "ms"}, {1us, "us"}}) {
    if (span % unit == 0s) return std::to_string(span / unit) + name;
  }
  return std::to_string(span.count()) + "ns";
}

Parsed<Duration> parse_duration(std::string_view text) {
  double total = 0;
  double last_worth = longest_duration;
  for (bool more = true; more; more = !text.empty()) {
    const auto leading = leading_number(text, "a duration, as in 800ms or 1m30s");
    if (!leading) return std::unexpected{leading.error()};
    const auto unit = leading->rest.substr(0, leading->rest.find_first_of("0123456789 "));
    if (unit.empty()) return std::unexpected{"a duration needs its unit, as in 800ms"};
    const auto worth = worth_of(unit, time_units);
    if (!worth) return std::unexpected{shown(unit) + " is not a unit of time; use ms, s, m, h or d"};
    if (*worth >= last_worth) return std::unexpected{"write each unit once, the largest first, as in 1m30s"};
    last_worth = *worth;
    total += leading->number * *worth;
    text = trimmed(leading->rest.substr(unit.size()));
  }
  if (total > longest_duration) return std::unexpected{"it must be at most 3650d"};
  return Duration{std::llround(total)};
}

Parsed<Rate> parse_rate(std::string_view text) {
  const auto leading = leading_number(text, "a rate, as in 100/s");
  if (!leading) return std::unexpected{leading.error()};
  if (!leading->rest.starts_with('/'))
    return std::unexpected{"a rate needs its period, as in 100/s or 5/min"};
  const auto period = parse_period(leading->rest.substr(1));
  if (!period) return std::unexpected{period.error()};
  return Rate{.calls = leading->number, .per = *period};
}

Parsed<std::size_t> parse_size(std::string_view text) {
  if (text == "0") return 0;
  const auto leading = leading_number(text, "a size, as in 64KiB");
  if (!leading) return std::unexpected{leading.error()};
  const auto worth = worth_of(leading->rest, size_units);
  if (!worth)
    return std::unexpected{"a size needs one of the units B, KiB, MiB, GiB, kB, MB and GB, as in 64KiB"};
  if (leading->number * *worth > gibibyte) return std::unexpected{"it must be at most 1GiB"};
  return static_cast<std::size_t>(std::llround(leading->number * *worth));
}

Parsed<std::size_t> parse_byte_rate(std::string_view text) {
  const auto slash = text.find('/');
  if (slash == std::string_view::npos) return std::unexpected{"write a size and a period, as in 1KiB/s"};
  auto size = parse_size(trimmed(text.substr(0, slash)));
  if (!size) return size;
  const auto period = parse_period(text.substr(slash + 1));
  if (!period) return std::unexpected{period.error()};
  const double each_second = static_cast<double>(*size) / in_seconds(*period);
  if (each_second < 1 || each_second > gibibyte) return std::unexpected{"it must be from 1B/s to 1GiB/s"};
  return static_cast<std::size_t>(std::llround(each_second));
}

Parsed<std::variant<Duration, int>> parse_window(std::string_view text) {
  if (const auto calls = parse_count(text)) return static_cast<int>(*calls);
  const auto span = parse_duration(text);
  if (!span) return std::unexpected{span.error() + "; a whole number alone counts calls"};
  return *span;
}

Parsed<std::variant<Duration, Percentile>> parse_delay(std::string_view text) {
  if (text.starts_with('p') || text.starts_with('P')) {
    const auto rank = bare_number(text.substr(1), "a percentile, as in p95 or p99.9");
    if (!rank) return std::unexpected{rank.error()};
    return Percentile{*rank / 100};
  }
  const auto span = parse_duration(text);
  if (!span) return std::unexpected{span.error() + "; a percentile is written as in p95"};
  return *span;
}

}  // namespace ballast::config
