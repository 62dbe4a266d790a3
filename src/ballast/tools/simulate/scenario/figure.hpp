#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "ballast/core/time.hpp"

// What a run measures. Expectations, tables and JSON all come from this list.

namespace ballast::tools::simulate {

enum class Unit : std::uint8_t { count, per_second, share, seconds, factor };

enum class Figure : std::uint8_t {
  requests,
  goodput,
  success,
  degraded,
  p50,
  p95,
  p99,
  p999,
  slow,
  amplification,
  wasted,
  recovery,
};

struct FigureKind {
  Figure figure;
  std::string_view name;
  Unit unit;
};

inline constexpr auto figure_kinds = std::to_array<FigureKind>({
    {.figure = Figure::requests, .name = "requests", .unit = Unit::count},
    {.figure = Figure::goodput, .name = "goodput", .unit = Unit::per_second},
    {.figure = Figure::success, .name = "success", .unit = Unit::share},
    {.figure = Figure::degraded, .name = "degraded", .unit = Unit::share},
    {.figure = Figure::p50, .name = "p50", .unit = Unit::seconds},
    {.figure = Figure::p95, .name = "p95", .unit = Unit::seconds},
    {.figure = Figure::p99, .name = "p99", .unit = Unit::seconds},
    {.figure = Figure::p999, .name = "p999", .unit = Unit::seconds},
    {.figure = Figure::slow, .name = "slow", .unit = Unit::share},
    {.figure = Figure::amplification, .name = "amplification", .unit = Unit::factor},
    {.figure = Figure::wasted, .name = "wasted", .unit = Unit::share},
    {.figure = Figure::recovery, .name = "recovery", .unit = Unit::seconds},
});

/// Those that each service has too.
inline constexpr std::array service_figures{Figure::requests, Figure::amplification, Figure::wasted};

[[nodiscard]] constexpr const FigureKind& kind_of(Figure figure) {
  return figure_kinds.at(std::to_underlying(figure));
}

/// A figure has no value where it does not apply. A recovery that never came is infinite.
class Figures {
 public:
  std::optional<double>& operator[](Figure figure) { return values_.at(std::to_underlying(figure)); }
  const std::optional<double>& operator[](Figure figure) const {
    return values_.at(std::to_underlying(figure));
  }

  bool operator==(const Figures&) const = default;

 private:
  std::array<std::optional<double>, figure_kinds.size()> values_{};
};

/// Rounded for people, with its unit.
[[nodiscard]] std::string text_of(std::optional<double> value, Unit unit);
[[nodiscard]] inline std::string text_of(Duration span) { return text_of(in_seconds(span), Unit::seconds); }

}  // namespace ballast::tools::simulate
