#pragma once

#include <string>

#include "ballast/sidecar/admin/overview.hpp"

namespace ballast::sidecar::admin {

/// In Prometheus's text format.
[[nodiscard]] std::string metrics_text(const Overview& overview, Instant now);

}  // namespace ballast::sidecar::admin
