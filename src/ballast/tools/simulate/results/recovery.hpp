#pragma once

#include <optional>
#include <span>

#include "ballast/tools/simulate/results/result.hpp"

namespace ballast::tools::simulate {

/// The seconds from the timeline's last change until the share of full answers is back, for good, to nine
/// tenths of what it was before the first. Infinite if it is not back at the end, and nothing without a
/// timeline or without steady load after it.
[[nodiscard]] std::optional<double> recovery_of(const Setting& setting, std::span<const Slice> slices);

}  // namespace ballast::tools::simulate
