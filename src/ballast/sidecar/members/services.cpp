#include "ballast/sidecar/members/services.hpp"

#include <algorithm>

#include "ballast/config/address.hpp"
#include "ballast/sidecar/log.hpp"

namespace ballast::sidecar {

std::set<std::string> services_named_in(const config::File& file) {
  std::set<std::string> names;
  for (const config::Dependency& dependency : file.dependencies) names.insert(dependency.service);
  names.erase("");
  return names;
}

void list_members(config::Dependency& dependency, const Services& services) {
  const auto found = services.find(dependency.service);
  if (found == services.end()) return;
  std::vector<std::string>& zones = dependency.rules.policy.zones;
  for (const auto& [endpoint, zone] : found->second) {
    // Another host has no business naming a socket of this one.
    const auto address = config::parse_endpoint(endpoint);
    if (!address || !address->path.empty()) continue;
    if (!address->secure && dependency.lines.contains("endpoint_tls")) {
      log_seldom(dependency.name + ": a member without TLS is left out, because `endpoint_tls` is set",
                 "; it is " + to_string(*address));
      continue;
    }
    dependency.endpoints.push_back(*address);
    zones.push_back(zone);
  }
  if (std::ranges::all_of(zones, &std::string::empty)) zones.clear();
}

}  // namespace ballast::sidecar
