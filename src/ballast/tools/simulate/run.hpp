#pragma once

#include <cstdint>
#include <functional>

#include "ballast/tools/simulate/results/result.hpp"

namespace ballast::tools::simulate {

/// Is told the share of the run that is done, many times a second.
using Progress = std::function<void(double)>;

/// Plays one variant in virtual time. The same seed gives the same result. Throws `std::runtime_error` if
/// more requests are under way at once than memory should hold.
[[nodiscard]] Result run(const Plan& plan, std::uint32_t seed, const Progress& progress = {});

}  // namespace ballast::tools::simulate
