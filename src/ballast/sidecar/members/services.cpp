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
  for (const auto& [endpoint, listing] : found->second) {
    // Another host has no business naming a socket of this one.
    const auto address = config::parse_endpoint(endpoint);
    if (!address || !address->path.empty()) continue;
    if (!address->secure && dependency.lines.contains("endpoint_tls")) {
      log_seldom(dependency.name + ": a member without TLS is left out, because `endpoint_tls` is set",
                 "; it is " + to_string(*address));
      continue;
    }
    dependency.endpoints.push_back(*address);
    zones.push_back(listing.zone);
  }
  if (std::ranges::all_of(zones, &std::string::empty)) zones.clear();
}

void note_ready_members(Dependency& dependency, const Services& services, Instant now) {
  const auto found = services.find(dependency.config().service);
  if (found == services.end()) return;
  for (std::uint32_t index = 0; config::Address address : dependency.config().endpoints) {
    // An endpoint may be one of several addresses of the host that was offered.
    if (const std::string& name = dependency.targets()[index].name; !name.empty()) address.host = name;
    const auto member = found->second.find(to_string(address));
    const bool is_ready = member == found->second.end() || member->second.ready;
    dependency.routes().front().pipeline.note_readiness(index++, is_ready, now);
  }
}

}  // namespace ballast::sidecar
