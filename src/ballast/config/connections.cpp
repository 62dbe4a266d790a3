#include "ballast/config/connections.hpp"

#include <algorithm>
#include <set>

#include "ballast/config/locations.hpp"
#include "ballast/config/reader.hpp"

namespace ballast::config {
namespace {

/// Says nothing about a key that is absent or already has a problem.
void object_to(const Lines& lines, std::string_view key, std::string_view predicate, Report& report) {
  if (const auto found = lines.find(key); found != lines.end() && found->second != unreadable)
    report.add(found->second, shown(key) + " " + std::string{predicate});
}

void resolve_all(std::initializer_list<std::string*> paths, const std::filesystem::path& folder) {
  for (std::string* path : paths) {
    if (!path->empty()) *path = resolved(*path, folder);
  }
}

void settle_listener(auto& owner, const std::filesystem::path& folder, Report& report) {
  ListenerTls& tls = owner.tls;
  const Lines& lines = owner.lines;
  resolve_all({&tls.certificate, &tls.key, &tls.client_ca}, folder);
  if (tls.enabled && !(lines.contains("tls.certificate") && lines.contains("tls.key"))) {
    object_to(lines, "tls",
              "needs both `certificate` and `key`, each the path of a PEM file, which may be the same one",
              report);
  }
  if (lines.contains("tls.client_ca")) return;
  object_to(lines, "tls.client_certificates", "needs `client_ca`, to check them against", report);
  if (!owner.trusted_names.empty()) {
    object_to(
        lines, "trust",
        "names " + shown(owner.trusted_names.front()) +
            ", which only a client certificate can prove; set `tls.client_ca`, or write an IP address or a "
            "range, as in 10.0.0.0/8",
        report);
  }
}

void settle_dependency(Dependency& dependency, const std::filesystem::path& folder, Report& report) {
  settle_listener(dependency, folder, report);
  EndpointTls& tls = dependency.endpoint_tls;
  const Lines& lines = dependency.lines;
  resolve_all({&tls.ca, &tls.certificate, &tls.key}, folder);
  if (lines.contains("endpoint_tls.certificate") != lines.contains("endpoint_tls.key"))
    object_to(lines, "endpoint_tls", "needs both `certificate` and `key`, or neither", report);
  const auto is_socket = [](const Address& endpoint) { return !endpoint.path.empty(); };
  if (dependency.health_check && dependency.health_check->address.is_set() &&
      std::ranges::any_of(dependency.endpoints, is_socket)) {
    object_to(lines, "health_check", "cannot have a `port`, since an endpoint is a Unix socket", report);
  }
  // Whoever writes this expects encryption.
  if (!std::ranges::all_of(dependency.endpoints, &Address::secure)) {
    object_to(lines, "endpoint_tls", "applies only to https:// endpoints; write each as https://HOST:PORT",
              report);
  }
}

void check_gateway(const Gateway& gateway, const File& file, Report& report) {
  std::vector<std::string_view> names;
  names.reserve(file.dependencies.size() + 1);
  for (const Dependency* dependency : all_dependencies(file)) names.emplace_back(dependency->name);
  std::ranges::sort(names);
  for (auto route = gateway.routes.begin(); route != gateway.routes.end() && !report.full(); ++route) {
    if (!std::ranges::binary_search(names, route->dependency)) {
      const auto meant = closest(route->dependency, names);
      report.add(route->line,
                 "there is no dependency " + shown(route->dependency) + "; " +
                     (meant ? "did you mean " + shown(*meant) + "?" : "add it under `dependencies`"));
    }
    const auto earlier = std::find_if(gateway.routes.begin(), route, [&](const GatewayRoute& one) {
      return one.takes(route->host, route->prefix);
    });
    if (earlier != route) {
      report.add(route->line, "this route would never apply, because that of line " +
                                  std::to_string(earlier->line) +
                                  " takes all its requests; put the narrower route first");
    }
  }
}

}  // namespace

void settle_tls(File& file, const std::filesystem::path& folder, Report& report) {
  if (file.gateway) settle_listener(*file.gateway, folder, report);
  if (file.inbound) settle_dependency(*file.inbound, folder, report);
  for (Dependency& dependency : file.dependencies) settle_dependency(dependency, folder, report);
}

void check_ways_in(const File& file, Report& report) {
  std::set<std::string_view> reached;
  if (file.gateway) {
    check_gateway(*file.gateway, file, report);
    for (const GatewayRoute& route : file.gateway->routes) reached.insert(route.dependency);
  }
  for (const Dependency* dependency : all_dependencies(file)) {
    for (const OtherDependency* other : fallback_dependencies(*dependency)) reached.insert(other->name);
  }
  for (const Dependency* dependency : all_dependencies(file)) {
    const Lines& lines = dependency->lines;
    if (lines.empty() || lines.contains("listen")) continue;
    if (!reached.contains(dependency->name)) {
      report.add(lines.at(""),
                 shown(dependency->name) + " lacks `listen`; add it, as in `listen: 127.0.0.1:7001`");
    }
    for (const std::string_view key : {"tls", "trust"})
      object_to(lines, key, "has no effect without `listen`", report);
  }
}

}  // namespace ballast::config
