#include "ballast/tools/simulate/scenario/figure.hpp"

#include <cmath>

#include <fmt/core.h>

namespace ballast::tools::simulate {
namespace {

/// Three digits, or the whole number if that has more.
std::string rounded(double number) {
  return number < 100 ? fmt::format("{:.3g}", number) : fmt::format("{:.0f}", number);
}

/// Never rounds to none or to all: a few failures are not the same as no failure.
std::string percentage(double share) {
  if (share > 0 && share < 0.0001) return "<0.01%";
  if (share > 0.9999 && share < 1) return ">99.99%";
  return fmt::format("{:g}%", std::round(share * 10'000) / 100);
}

}  // namespace

std::string text_of(std::optional<double> value, Unit unit) {
  if (!value) return "-";
  if (std::isinf(*value)) return "never";
  switch (unit) {
    case Unit::per_second: return rounded(*value) + "/s";
    case Unit::share: return percentage(*value);
    case Unit::seconds:
      return *value > 0 && *value < 1 ? rounded(1000 * *value) + " ms" : rounded(*value) + " s";
    case Unit::factor: return rounded(*value) + "×";
    default: return fmt::format("{:.0f}", *value);
  }
}

}  // namespace ballast::tools::simulate
