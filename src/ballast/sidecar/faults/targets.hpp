#pragma once

#include <optional>
#include <set>
#include <string>

#include "ballast/config/fault.hpp"
#include "ballast/sidecar/setup/generation.hpp"
#include "ballast/sidecar/supervise/supervision.hpp"

// What a fault finds to hit in a sidecar.

namespace ballast::sidecar::faults {

/// Why it would hit nothing, if so. `supervision` may be null.
[[nodiscard]] std::optional<std::string> lack_of_target(const config::Fault& fault,
                                                        const Generation& generation,
                                                        const Supervision* supervision);

/// Those of a dependency's endpoints that have to be looked up.
[[nodiscard]] std::set<std::string> host_names(const config::File& file, const std::string& dependency);

}  // namespace ballast::sidecar::faults
