#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "ballast/core/time.hpp"
#include "ballast/tools/simulate/scenario/figure.hpp"

// What a drill measures. Expectations, tables and JSON all come from the list of figures.

namespace ballast::tools::drill {

using simulate::Unit;

enum class Figure : std::uint8_t {
  goodput,
  success,
  degraded,
  refused,
  p50,
  p99,
  amplification,
  breaker_opens,
  memory,
};

struct FigureKind {
  Figure figure;
  std::string_view name;
  /// A count is one of bytes.
  Unit unit;

  /// Rounded for people, with its unit.
  [[nodiscard]] std::string text_of(std::optional<double> value) const;
};

inline constexpr auto figure_kinds = std::to_array<FigureKind>({
    {.figure = Figure::goodput, .name = "goodput", .unit = Unit::per_second},
    {.figure = Figure::success, .name = "success", .unit = Unit::share},
    {.figure = Figure::degraded, .name = "degraded", .unit = Unit::share},
    {.figure = Figure::refused, .name = "refused", .unit = Unit::share},
    {.figure = Figure::p50, .name = "p50", .unit = Unit::seconds},
    {.figure = Figure::p99, .name = "p99", .unit = Unit::seconds},
    {.figure = Figure::amplification, .name = "amplification", .unit = Unit::factor},
    {.figure = Figure::breaker_opens, .name = "breaker_opens", .unit = Unit::seconds},
    {.figure = Figure::memory, .name = "memory", .unit = Unit::count},
});

[[nodiscard]] constexpr const FigureKind& kind_of(Figure figure) {
  return figure_kinds.at(static_cast<std::size_t>(figure));
}

/// What was seen of one subject. Tallies add up, and stay small however many calls they hold.
struct Tally {
  /// Those that ended.
  std::uint64_t calls = 0;
  /// Answered in time, perhaps by a fallback.
  std::uint64_t good = 0;
  std::uint64_t degraded = 0;
  std::uint64_t refused = 0;
  std::optional<std::uint64_t> attempts{};
  /// When a breaker was first seen not to be closed. Without a value, the subject has none.
  std::optional<Instant> opened{};
  /// The most that was resident.
  std::optional<std::uint64_t> memory{};
  std::map<Duration, std::uint64_t> latencies{};

  /// It is rounded up to three digits.
  void add_latency(Duration latency, std::uint64_t count = 1);
  Tally& operator+=(const Tally& more);

  /// Of a tally that was kept over this time. Nothing if it cannot be known.
  [[nodiscard]] std::optional<double> figure(Figure figure, Instant from, Instant to) const;
};

/// The name of the drill's own load. The other subjects are SERVICE and SERVICE/DEPENDENCY.
inline constexpr std::string_view own_load = "(load)";

[[nodiscard]] inline std::string_view sidecar_of(std::string_view subject) {
  return subject.substr(0, subject.find('/'));
}

/// By subject.
using Tallies = std::map<std::string, Tally, std::less<>>;

/// All that was seen over some time.
struct Span {
  Instant from{};
  Instant to{};
  Tallies tallies{};

  /// Adds what came just after.
  Span& operator+=(const Span& next);

  [[nodiscard]] std::optional<double> figure(std::string_view subject, Figure figure) const;
};

}  // namespace ballast::tools::drill
