#pragma once

#include <string>

#include "ballast/sidecar/admin/overview.hpp"

namespace ballast::sidecar::admin {

/// The recent decisions of every policy, as one JSON object.
[[nodiscard]] std::string decisions_json(const Overview& overview, Instant now);

}  // namespace ballast::sidecar::admin
