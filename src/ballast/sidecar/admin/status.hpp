#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "ballast/sidecar/admin/overview.hpp"

namespace ballast::sidecar::admin {

/// The live state of every dependency, as one JSON object.
[[nodiscard]] std::string status_json(const Overview& overview, Instant now);

/// The overrides that hold, as one JSON object. After an order, `changed` is the routes that it affected.
[[nodiscard]] std::string switches_json(const Overview& overview, Instant now,
                                        std::optional<std::size_t> changed = {});

[[nodiscard]] std::string faults_json(const Overview& overview, Instant now);

}  // namespace ballast::sidecar::admin
