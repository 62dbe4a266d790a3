#pragma once

#include "ballast/config/reader.hpp"
#include "ballast/core/settings.hpp"

// Readers of a stage's own key, which run before the keys below it are read. They switch the stage on or
// off, and drop inherited settings that cannot stand beside those of this level.

namespace ballast::config {

bool read_stage(const Field& field, bool& enabled);
bool read_rate_limit(const Field& field, RateLimitSettings& settings);
bool read_bulkhead(const Field& field, BulkheadSettings& settings);
bool read_hedge(const Field& field, HedgeSettings& settings);
bool read_force(const Field& field, ForceSettings& settings);

}  // namespace ballast::config
