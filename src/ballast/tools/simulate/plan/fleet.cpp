#include <algorithm>

#include "ballast/core/pipeline.hpp"
#include "ballast/tools/simulate/plan/steps.hpp"

namespace ballast::tools::simulate {
namespace {

constexpr double gibibyte = 1024.0 * 1024 * 1024;
constexpr double most_gibibytes = 4;

std::size_t tier_named(Plan& plan, const std::string& name) {
  if (const auto found = plan.find_tier(name)) return *found;
  plan.tiers.push_back({.service = {.name = name}});
  return plan.tiers.size() - 1;
}

/// The graph's services keep their places. A dependency that no file describes is a service without a
/// sidecar.
void add_tiers(Plan& plan) {
  const graph::Graph& graph = *plan.graph;
  for (const graph::Service& service : graph.services)
    plan.tiers.push_back({.service = {.name = service.file.service}, .file = &service.file});
  for (const graph::Edge& edge : graph.edges) {
    const config::Dependency& dependency = graph.dependency_of(edge);
    const std::size_t callee =
        edge.callee ? *edge.callee : tier_named(plan, graph::service_behind(dependency));
    const bool is_own = !edge.callee && callee == edge.caller;  // the program behind a gateway
    Tier& caller = plan.tiers[edge.caller];
    caller.links.push_back({.name = caller.service.name + "/" + dependency.name,
                            .config = &dependency,
                            .callee = callee,
                            .spread = is_own ? Link::Spread::own_replica : Link::Spread::by_endpoint});
    std::uint32_t& replicas = plan.tiers[callee].replicas;
    if (!is_own) replicas = std::max(replicas, static_cast<std::uint32_t>(dependency.endpoints.size()));
  }
  for (std::size_t index = 0; index < graph.services.size(); ++index) {
    Tier& tier = plan.tiers[index];
    if (!tier.file->inbound) continue;
    tier.links.insert(tier.links.begin(), {.name = tier.service.name + "/inbound",
                                           .config = &*tier.file->inbound,
                                           .callee = index,
                                           .spread = Link::Spread::own_replica,
                                           .is_inbound = true});
  }
}

void describe_tiers(Plan& plan, config::Report& report) {
  for (const Service& service : plan.setting.services) {
    if (const auto index = plan.find_tier(service.name)) {
      plan.tiers[*index].service = service;
    } else {
      report.add(service.line, no_such_service(service.name, plan));
    }
  }
  for (Tier& tier : plan.tiers) {
    tier.replicas = tier.service.replicas.value_or(tier.replicas);
    tier.conditions.assign(tier.service.routes.size() + 1, tier.service.handler.conditions);
    for (std::size_t index = 0; index < tier.service.routes.size(); ++index)
      tier.conditions[index + 1].overlay(tier.service.routes[index].conditions);
  }
}

/// A list of endpoints becomes one for each replica, and its zones are dealt round.
void add_routes(Link& link, std::uint32_t replicas) {
  const config::Dependency& dependency = *link.config;
  const bool is_own = link.spread == Link::Spread::own_replica;
  if (!is_own && dependency.endpoints.size() == 1 && replicas > 1) link.spread = Link::Spread::at_random;
  const std::size_t count = link.spread == Link::Spread::by_endpoint
                                ? replicas
                                : std::max<std::size_t>(dependency.endpoints.size(), 1);

  link.routes.push_back({.rules = dependency.rules});
  link.routes.insert(link.routes.end(), dependency.routes.begin(), dependency.routes.end());
  for (config::Route& route : link.routes) {
    PolicySettings& policy = route.rules.policy;
    const std::vector<std::string> zones = std::exchange(policy.zones, {});
    policy.endpoints.clear();
    for (std::size_t index = 0; index < count; ++index) {
      policy.endpoints.push_back(std::to_string(index + 1));
      if (!zones.empty()) policy.zones.push_back(zones[index % zones.size()]);
    }
  }
}

/// Roughly, of one replica.
double bytes_of(const Link& link) {
  constexpr std::size_t for_a_name = 2 * sizeof(std::string);
  constexpr std::size_t for_health = 2 * sizeof(Health);
  const std::size_t endpoints = link.routes.front().rules.policy.endpoints.size();
  return static_cast<double>((link.routes.size() * (sizeof(Pipeline) + (endpoints * for_a_name))) +
                             (endpoints * for_health));
}

void note_omissions(const Link& link, std::vector<std::string>& omissions) {
  const auto note = [&](std::string_view what) {
    const std::string text = std::string{what} + " of " + link.name;
    if (std::ranges::count(omissions, text) == 0) omissions.push_back(text);
  };
  for (const config::Route& route : link.routes) {
    if (const std::string_view guard = config::first_guard(route.rules); !guard.empty()) note(guard);
    if (config::queue_in(route.rules) != nullptr) note("delivery from the queue");
  }
}

}  // namespace

void lay_out_fleet(Plan& plan, config::Report& report) {
  add_tiers(plan);
  describe_tiers(plan, report);
  double bytes = 0;
  for (Tier& tier : plan.tiers) {
    std::size_t pipelines = 0;
    for (Link& link : tier.links) {
      add_routes(link, plan.tiers[link.callee].replicas);
      link.first_pipeline = std::exchange(pipelines, pipelines + link.routes.size());
      note_omissions(link, plan.omissions);
      bytes += bytes_of(link) * tier.replicas;
      if (bytes <= most_gibibytes * gibibyte) continue;
      return report.add(
          std::max(tier.service.line, 1),
          "with " + config::shown(link.name) +
              " the sidecars would take over 4 GiB; use fewer replicas, or give it one endpoint, "
              "which stands for a load balancer");
    }
  }
}

}  // namespace ballast::tools::simulate
