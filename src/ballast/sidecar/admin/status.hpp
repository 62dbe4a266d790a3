#pragma once

#include <string>

#include "ballast/sidecar/admin/overview.hpp"

namespace ballast::sidecar::admin {

/// The live state of every dependency, as one JSON object.
[[nodiscard]] std::string status_json(const Overview& overview, Instant now);

}  // namespace ballast::sidecar::admin
