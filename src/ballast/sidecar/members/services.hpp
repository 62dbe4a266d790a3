#pragma once

#include <set>
#include <string>

#include "ballast/core/endpoints/flaps.hpp"
#include "ballast/sidecar/dependency.hpp"

namespace ballast::sidecar {

[[nodiscard]] std::set<std::string> services_named_in(const config::File& file);

/// Gives a dependency that names a service its members, as if the file had listed them.
void list_members(config::Dependency& dependency, const Services& services);
/// Tells it which of those are ready.
void note_ready_members(Dependency& dependency, const Services& services, Instant now);

}  // namespace ballast::sidecar
