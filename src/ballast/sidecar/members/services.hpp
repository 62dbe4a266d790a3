#pragma once

#include <map>
#include <set>
#include <string>

#include "ballast/config/model.hpp"

namespace ballast::sidecar {

/// The zone of each ready member, which may be empty, by its endpoint.
using ServiceMembers = std::map<std::string, std::string>;
/// By the names that dependencies ask for.
using Services = std::map<std::string, ServiceMembers>;

[[nodiscard]] std::set<std::string> services_named_in(const config::File& file);

/// Gives a dependency that names a service its members, as if the file had listed them.
void list_members(config::Dependency& dependency, const Services& services);

}  // namespace ballast::sidecar
