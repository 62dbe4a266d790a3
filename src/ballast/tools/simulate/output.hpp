#pragma once

#include <span>
#include <string>

#include "ballast/tools/report/page.hpp"
#include "ballast/tools/simulate/results/result.hpp"
#include "ballast/tools/simulate/scenario.hpp"

// The results of some variants of a scenario, for people and for programs. There must be at least one.

namespace ballast::tools::simulate {

[[nodiscard]] report::Page to_page(const Scenario& scenario, std::span<const Result> results);

[[nodiscard]] std::string to_json(const Scenario& scenario, std::span<const Result> results);

}  // namespace ballast::tools::simulate
