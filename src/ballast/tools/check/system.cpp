#include "ballast/tools/check/system.hpp"

#include <algorithm>
#include <utility>

#include "ballast/config/routes.hpp"
#include "ballast/core/retry/allowance.hpp"

namespace ballast::tools::check {
namespace {

std::vector<Level> levels_of(const config::Dependency& dependency) {
  std::vector<Level> levels;
  const auto takes_all = [](const config::Route& route) {
    return route.method.empty() && config::covers(route.path, "/*");
  };
  if (std::ranges::none_of(dependency.routes, takes_all))
    levels.emplace_back(config::Route{.path = "/*", .rules = dependency.rules, .lines = dependency.lines});
  for (const config::Route& route : dependency.routes) levels.emplace_back(route);
  return levels;
}

bool is_only_behind_gateway(const config::File& file, const config::Dependency& dependency) {
  return file.gateway && !dependency.listen.is_set() &&
         std::ranges::count(file.gateway->routes, dependency.name, &config::GatewayRoute::dependency) > 0;
}

bool trusts_anyone(const Hop& hop) {
  const auto names_some = [](const auto& door, bool by_default) {
    return !door.trusted_names.empty() || (door.trust ? !door.trust->empty() : by_default);
  };
  return hop.is_front && hop.edge != nullptr ? names_some(*hop.service->file.gateway, false)
                                             : names_some(*hop.dependency, hop.edge != nullptr);
}

}  // namespace

std::string Hop::name() const {
  return config::visible(service->file.service) + (edge != nullptr ? " → " : " ") +
         config::visible(dependency->name);
}

const std::string& Hop::called() const {
  return edge != nullptr ? graph::service_behind(*dependency) : service->file.service;
}

Allowance Hop::allowance(const Level& level, const Request& request,
                         std::optional<std::uint8_t> retries) const {
  return Allowance::of(
      Allowance::wanted_by(level.policy().retry),
      {.safety = request.safety, .retries = retries, .trusts_retries = trusts_anyone(*this)});
}

System::System(graph::Graph joined)
    : graph{std::move(joined)}, junctions(entrance_of(graph.services.size())) {
  for (std::size_t index = 0; index < graph.services.size(); ++index) {
    const graph::Service& service = graph.services[index];
    const std::size_t entrance = entrance_of(index);
    const std::size_t program = service.file.inbound ? entrance + 1 : entrance;
    junctions[entrance].is_entry = service.is_entry;
    if (service.file.inbound) {
      hops.push_back({.service = &service,
                      .dependency = &*service.file.inbound,
                      .is_front = true,
                      .from = entrance,
                      .to = service.calls.empty() ? std::nullopt : std::optional{program}});
    }
    for (const std::size_t call : service.calls) {
      const graph::Edge& edge = graph.edges[call];
      Hop& hop = hops.emplace_back(
          Hop{.service = &service, .dependency = &graph.dependency_of(edge), .edge = &edge});
      hop.is_front = is_only_behind_gateway(service.file, *hop.dependency);
      hop.from = hop.is_front ? entrance : program;
      if (edge.callee && !edge.closes_cycle) hop.to = entrance_of(*edge.callee);
    }
  }
  for (std::size_t index = 0; Hop & hop : hops) {
    hop.index = index++;
    hop.levels = levels_of(*hop.dependency);
    junctions[hop.from].out.push_back(&hop);
    if (hop.edge != nullptr) edge_hops.push_back(&hop);
  }
  for (Hop& hop : hops) {
    if (hop.to && junctions[*hop.to].out.empty()) hop.to.reset();
  }
}

const Hop* System::inbound_of(std::size_t service) const {
  return graph.services[service].file.inbound ? junctions[entrance_of(service)].out.front() : nullptr;
}

const Hop& System::sibling_of(const Hop& hop, std::string_view name) const {
  const auto name_at = [&](std::size_t call) -> std::string_view {
    return edge_hops[call]->dependency->name;
  };
  return *edge_hops[*std::ranges::find(hop.service->calls, name, name_at)];
}

std::vector<std::string_view> names_along(std::span<const Hop* const> hops) {
  std::vector<std::string_view> names{hops.front()->service->file.service};
  for (const Hop* hop : hops) {
    if (hop->edge != nullptr) names.emplace_back(hop->dependency->name);
  }
  return names;
}

std::string path_text(std::span<const Hop* const> hops) {
  constexpr std::size_t kept_at_each_end = 3;
  std::vector<std::string_view> names = names_along(hops);
  std::string gap;
  if (names.size() > (2 * kept_at_each_end) + 2) {
    gap = "(" + std::to_string(names.size() - (2 * kept_at_each_end)) + " more)";
    *names.erase(names.begin() + kept_at_each_end, names.end() - kept_at_each_end - 1) = gap;
  }
  std::string text;
  for (const std::string_view name : names) text += (text.empty() ? "" : " → ") + config::visible(name);
  return text;
}

}  // namespace ballast::tools::check
