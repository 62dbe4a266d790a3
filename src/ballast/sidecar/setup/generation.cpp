#include "ballast/sidecar/setup/generation.hpp"

#include <set>

namespace ballast::sidecar {
namespace {

/// Puts an endpoint for each address in place of a name that has several.
Endpoints spread_out(config::Dependency& config, const Names& names,
                     const std::shared_ptr<net::TlsClient>& tls) {
  PolicySettings& policy = config.rules.policy;
  const std::vector<config::Address> listed = std::exchange(config.endpoints, {});
  const std::vector<std::string> zones = std::exchange(policy.zones, {});
  policy.endpoints.clear();

  Endpoints targets;
  std::set<std::string> seen;
  for (std::size_t index = 0; index < listed.size(); ++index) {
    const auto add = [&](const std::string& host, bool names_it) {
      config::Address address = listed[index];
      targets.push_back({.host = host,
                         .port = address.port,
                         .path = address.path,
                         .name = host != address.host ? address.host : "",
                         .tls = address.secure ? tls : nullptr});
      if (names_it) address.host = host;
      if (!seen.insert(to_string(address)).second) return targets.pop_back();
      policy.endpoints.push_back(to_string(address));
      config.endpoints.push_back(std::move(address));
      if (!zones.empty()) policy.zones.push_back(zones[index]);
    };
    const std::span<const std::string> addresses = names.addresses_of(listed[index].host);
    if (addresses.empty()) add(listed[index].host, true);
    for (const std::string& address : addresses) add(address, addresses.size() > 1);
  }
  for (config::Route& route : config.routes) {
    route.rules.policy.endpoints = policy.endpoints;
    route.rules.policy.zones = policy.zones;
  }
  return targets;
}

}  // namespace

Plan::Plan(config::File loaded) : file{std::move(loaded)}, keyring{file.members} {
  const auto add = [this](Door door) {
    if (door.address.is_set()) doors.emplace(to_string(door.address), std::move(door));
  };
  for (std::size_t index = 0; const config::Dependency* dependency : all_dependencies(file)) {
    add({.address = dependency->listen,
         .purpose = dependency->name,
         .dependency = index,
         .faces_callers = file.inbound && index == 0,
         .tls = tls_for_callers(dependency->tls, dependency->name)});
    endpoint_tls.push_back(tls_for_endpoints(*dependency));
    ++index;
  }
  if (file.gateway) {
    add({.address = file.gateway->listen,
         .purpose = "gateway",
         .faces_callers = true,
         .tls = tls_for_callers(file.gateway->tls, "gateway")});
  }
}

std::vector<std::string> watched_files(const config::File& file) {
  std::set<std::string> paths{file.members.key_file};
  const auto add = [&](const config::ListenerTls& tls) {
    paths.insert({tls.certificate, tls.key, tls.client_ca});
  };
  if (file.gateway) add(file.gateway->tls);
  for (const config::Dependency* dependency : all_dependencies(file)) {
    add(dependency->tls);
    paths.insert(
        {dependency->endpoint_tls.ca, dependency->endpoint_tls.certificate, dependency->endpoint_tls.key});
  }
  paths.erase("");
  return {paths.begin(), paths.end()};
}

Generation::Generation(std::shared_ptr<const Plan> its_plan, const Names& names, const Services& services,
                       const Commons& commons, const Generation* earlier, Instant now)
    : plan{std::move(its_plan)} {
  for (const config::Dependency* listed : all_dependencies(file())) {
    config::Dependency config = *listed;
    list_members(config, services);
    Endpoints targets = spread_out(config, names, plan->endpoint_tls[dependencies.size()]);
    std::shared_ptr<Dependency> before;
    if (earlier != nullptr && earlier->index_by_name.contains(config.name))
      before = earlier->dependencies[earlier->index_by_name.at(config.name)];

    const bool inbound = file().inbound && dependencies.empty();
    // Only a service that both serves and calls has a use for tickets.
    Commons shared = commons;
    if (!file().inbound || file().dependencies.empty()) shared.tickets = nullptr;

    index_by_name.emplace(config.name, dependencies.size());
    const bool unchanged = before && before->tickets() == shared.tickets && before->targets() == targets &&
                           have_same_meaning(before->config(), config);
    dependencies.push_back(unchanged ? before
                                     : std::make_shared<Dependency>(std::move(config), std::move(targets),
                                                                    inbound, shared, before.get(), now));
    note_ready_members(*dependencies.back(), services, now);
  }
}

}  // namespace ballast::sidecar
