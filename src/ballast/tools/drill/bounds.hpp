#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ballast/config/text.hpp"
#include "ballast/tools/drill/tally.hpp"

namespace ballast::tools::drill {

/// A multiple of the figure's value in the steady state, and an amount.
struct Limit {
  double times_steady = 0;
  double amount = 0;
};

struct Bounds {
  std::optional<Limit> least{};
  std::optional<Limit> most{};
  /// As it was written.
  std::string text{};

  [[nodiscard]] bool is_relative() const;
  /// Relative bounds hold nothing without a `steady` value.
  [[nodiscard]] bool hold(double value, std::optional<double> steady) const;
};

/// A count may be written as a size.
[[nodiscard]] config::Parsed<double> parse_amount(std::string_view text, Unit unit);

/// Such as "at least 99%", "at most 2x steady + 10ms" or "5s to 10s".
[[nodiscard]] config::Parsed<Bounds> parse_bounds(std::string_view text, const FigureKind& kind);

}  // namespace ballast::tools::drill
