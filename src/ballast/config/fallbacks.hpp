#pragma once

#include "ballast/config/model.hpp"
#include "ballast/config/reader.hpp"

// What can be wrong with fallbacks though each is well formed.

namespace ballast::config {

/// Reports the fallbacks of `level` that could never answer. A static reply `answers_writes` only in a route
/// that names a method or counts all its requests as reads.
void check_order(const Field& level, bool answers_writes);

/// Reports fallbacks to dependencies that do not exist, that lead back to themselves, or that lead too far.
void check_chains(const File& file, Report& report);

/// Reports `force.fallback: on` where there is nothing to force.
void check_forced_fallback(const Dependency& dependency, Report& report);

}  // namespace ballast::config
