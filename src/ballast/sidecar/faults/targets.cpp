#include "ballast/sidecar/faults/targets.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "ballast/config/address.hpp"
#include "ballast/sidecar/faults/wall_clock.hpp"

namespace ballast::sidecar::faults {
namespace {

std::optional<std::string> lack_of(std::string_view what, std::string_view name,
                                   const std::vector<std::string_view>& names) {
  if (std::ranges::count(names, name) > 0) return std::nullopt;
  return fmt::format("there is no {} {}; {}", what, config::shown(name),
                     names.empty() ? "the file has none" : config::suggestion(name, names));
}

std::optional<std::string> lack_of_child(const config::Fault& fault, const Supervision* supervision) {
  std::vector<std::string_view> names;
  const std::vector<ChildView> children =
      supervision != nullptr ? supervision->view() : std::vector<ChildView>{};
  for (const ChildView& child : children) {
    if (std::ranges::count(children, child.name, &ChildView::supervisor) == 0) names.emplace_back(child.name);
  }
  return lack_of("supervised command", fault.child, names);
}

std::optional<std::string> lack_of_endpoint(const config::Fault& fault, const Generation& generation) {
  std::vector<std::string_view> names;
  names.reserve(generation.index_by_name.size());
  for (const auto& [name, index] : generation.index_by_name) names.emplace_back(name);
  if (auto lack = lack_of("dependency", fault.dependency, names)) return lack;
  if (fault.kind == config::Fault::Kind::dns_failure &&
      host_names(generation.file(), fault.dependency).empty())
    return "no endpoint of " + config::shown(fault.dependency) + " has a name to look up; try `unknown_host`";
  if (fault.zone.empty()) return std::nullopt;

  const Dependency& dependency = *generation.dependencies[generation.index_by_name.at(fault.dependency)];
  const std::vector<std::string>& zones = dependency.config().rules.policy.zones;
  std::set<std::string_view> distinct{zones.begin(), zones.end()};
  distinct.erase("");
  return lack_of("zone", fault.zone, {distinct.begin(), distinct.end()});
}

}  // namespace

std::optional<std::string> lack_of_target(const config::Fault& fault, const Generation& generation,
                                          const Supervision* supervision) {
  using Kind = config::Fault::Kind;
  if (!fault.dependency.empty()) return lack_of_endpoint(fault, generation);
  if (!fault.child.empty()) return lack_of_child(fault, supervision);
  if (fault.kind == Kind::store_outage && !generation.file().store) return "the file names no `store`";
  if (fault.kind == Kind::clock_step && !can_step_wall_clock()) {
    return "the clock can be stepped only under libfaketime; start the sidecar with it in LD_PRELOAD, and "
           "with "
           "FAKETIME_TIMESTAMP_FILE, FAKETIME_NO_CACHE=1 and FAKETIME_DONT_FAKE_MONOTONIC=1";
  }
  return std::nullopt;
}

std::set<std::string> host_names(const config::File& file, const std::string& dependency) {
  std::set<std::string> names;
  for (const config::Dependency* listed : all_dependencies(file)) {
    if (listed->name != dependency) continue;
    for (const config::Address& endpoint : listed->endpoints) {
      if (endpoint.path.empty() && !config::canonical_ip(endpoint.host)) names.insert(endpoint.host);
    }
  }
  return names;
}

}  // namespace ballast::sidecar::faults
