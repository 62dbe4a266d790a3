#pragma once

#include <optional>
#include <string_view>

#include "ballast/config/text.hpp"
#include "ballast/tools/simulate/scenario/figure.hpp"

// How scenarios and drills write what they expect of a figure. The limits are words, because YAML gives `>` a
// meaning of its own.

namespace ballast::tools::simulate {

struct LimitTexts {
  std::optional<std::string_view> least{};
  std::optional<std::string_view> most{};
};

/// Such as "at least 99%" or "5s to 10s".
[[nodiscard]] config::Parsed<LimitTexts> split_limits(std::string_view text);

[[nodiscard]] config::Parsed<double> parse_value(std::string_view text, Unit unit);

}  // namespace ballast::tools::simulate
