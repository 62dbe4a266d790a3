#pragma once

#include <span>
#include <vector>

#include "ballast/tools/report/page.hpp"
#include "ballast/tools/simulate/results/result.hpp"

namespace ballast::tools::simulate {

/// What users saw, and the load on the services that matter most. Each variant is a line.
[[nodiscard]] std::vector<report::Chart> charts_of(std::span<const Result> results);

/// The changes of all the variants' timelines.
[[nodiscard]] std::vector<report::Period> periods_of(std::span<const Result> results);

}  // namespace ballast::tools::simulate
