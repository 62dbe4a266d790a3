#pragma once

#include "ballast/tools/simulate/scenario/kinds.hpp"

// Readers of a scenario's larger parts. Each changes a setting that a variant may have inherited.

namespace ballast::tools::simulate {

inline constexpr std::uint32_t most_replicas = 10'000;

/// Those that a service and an entry of the timeline have in common.
[[nodiscard]] Table<Conditions> condition_keys();

// These change only the keys that they set, in the entries that they name.
bool read_services(const Field& field, Setting& setting);
bool read_loads(const Field& field, Setting& setting);
bool read_windows(const Field& field, Setting& setting);

/// Replaces the timeline.
bool read_timeline(const Field& field, Setting& setting);

/// Adds to the expectations.
bool read_expectations(const Field& field, Setting& setting);

}  // namespace ballast::tools::simulate
