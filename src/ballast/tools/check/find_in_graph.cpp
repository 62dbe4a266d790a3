// What depends on what: fallbacks and cycles.

#include <algorithm>
#include <functional>
#include <map>

#include <fmt/format.h>

#include "ballast/tools/check/findings.hpp"

namespace ballast::tools::check {
namespace {

/// Finds the shortest ways from one service to another, by the hops that a test allows.
class Ways {
 public:
  Ways(const System& system, std::function<bool(const Hop&)> allows)
      : system_{&system}, allows_{std::move(allows)} {}

  /// Empty if there is none.
  std::vector<const Hop*> between(std::size_t service, std::string_view name) {
    const Reached& reached = reached_from(service);
    std::vector<const Hop*> way;
    for (auto last = reached.find(name); last != reached.end();) {
      const Hop* hop = way.emplace_back(last->second);
      last = hop->edge->caller == service ? reached.end() : reached.find(hop->service->file.service);
    }
    std::ranges::reverse(way);
    return way;
  }

 private:
  /// Each name with the first hop to reach it.
  using Reached = std::map<std::string_view, const Hop*>;

  const Reached& reached_from(std::size_t start) {
    const auto [known, fresh] = searches_.try_emplace(start);
    std::vector<std::size_t> queue(fresh ? 1 : 0, start);
    for (std::size_t next = 0; next < queue.size(); ++next) {
      for (const std::size_t call : system_->graph.services[queue[next]].calls) {
        const Hop& hop = *system_->edge_hops[call];
        const bool is_first = allows_(hop) && known->second.emplace(hop.called(), &hop).second;
        if (is_first && hop.edge->callee) queue.push_back(*hop.edge->callee);
      }
    }
    return known->second;
  }

  const System* system_;
  std::function<bool(const Hop&)> allows_;
  std::map<std::size_t, Reached> searches_;
};

void find_missing_fallback(const Hop& hop, Findings& findings) {
  const auto falls_back = [](const Level& level) { return !level.rules.fallback.empty(); };
  if (hop.dependency->criticality != config::Criticality::weak || std::ranges::any_of(hop.levels, falls_back))
    return;
  const Level& level = hop.levels.front();
  findings.add(hop, level,
               {.kind = Kind::weak_without_fallback,
                .line = level.line_among({"criticality"}),
                .reason = "it is weak but has no fallback, so its failures reach the service as errors",
                .mend = "add a `fallback`, such as `stale: 5m` or a `static` reply, or make it `strong`"});
}

std::optional<Finding> dependence_of(const Hop& fallback, const Hop& replaced, Ways& strong_ways) {
  const std::string name = config::shown(fallback.dependency->name);
  const auto& own = fallback.dependency->endpoints;
  const auto shared = std::ranges::find_first_of(own, replaced.dependency->endpoints);
  if (shared != own.end()) {
    return Finding{
        .reason = fmt::format("its fallback {} has the same endpoint, {}, so the two fail together", name,
                              config::visible(to_string(*shared))),
        .mend = "give the fallback endpoints of its own, or use a `stale` or `static` one"};
  }
  if (!fallback.dependency->service.empty() && fallback.called() == replaced.called()) {
    return Finding{
        .reason = fmt::format("its fallback {} calls the same service, so the two fail together", name),
        .mend = "name another service, or use a `stale` or `static` fallback"};
  }
  if (!fallback.edge->callee) return std::nullopt;
  const auto way = strong_ways.between(*fallback.edge->callee, replaced.called());
  if (way.empty()) return std::nullopt;
  return Finding{.reason = fmt::format("its fallback {} needs what it replaces: {}", name, path_text(way)),
                 .mend = "fall back on something that does without it, such as a `stale` or `static` reply"};
}

void find_dependent_fallbacks(const System& system, const Hop& hop, Ways& strong_ways, Findings& findings) {
  for (const Level& level : hop.levels) {
    for (const config::Fallback& fallback : level.rules.fallback) {
      const auto* other = std::get_if<config::OtherDependency>(&fallback);
      if (other == nullptr) continue;
      if (auto finding = dependence_of(system.sibling_of(hop, other->name), hop, strong_ways)) {
        finding->kind = Kind::dependent_fallback;
        finding->line = other->line;
        findings.add(hop, level, std::move(*finding));
      }
    }
  }
}

bool may_cycle(const Hop& hop) { return waiver_of(Kind::cycle, hop.levels.front().rules) != nullptr; }

/// Which hop closes a cycle depends on the order of the files, so a waiver on any of its hops counts.
void find_cycles(const System& system, Findings& findings) {
  Ways unwaived{system, [](const Hop& hop) { return !may_cycle(hop); }};
  Ways any{system, [](const Hop& /*hop*/) { return true; }};
  for (const Hop* closing : system.edge_hops) {
    if (!closing->edge->closes_cycle) continue;
    std::vector<const Hop*> cycle;
    if (const std::size_t start = *closing->edge->callee; start != closing->edge->caller) {
      cycle = unwaived.between(start, closing->service->file.service);
      if (cycle.empty()) cycle = any.between(start, closing->service->file.service);
    }
    cycle.push_back(closing);
    const auto waived = std::ranges::find_if(cycle, [](const Hop* hop) { return may_cycle(*hop); });
    const Hop& hop = waived == cycle.end() ? *closing : **waived;
    findings.add(
        hop, hop.levels.front(),
        {.kind = Kind::cycle,
         .line = hop.dependency->lines.at(""),
         .reason = "calls can go round " + path_text(cycle) + ", so each of them waits on itself under load",
         .mend = "remove one of these calls, or make it an event that nobody waits for"});
  }
}

}  // namespace

void find_in_graph(const System& system, Findings& findings) {
  Ways strong_ways{system,
                   [](const Hop& hop) { return hop.dependency->criticality == config::Criticality::strong; }};
  for (const Hop& hop : system.hops) {
    find_missing_fallback(hop, findings);
    find_dependent_fallbacks(system, hop, strong_ways, findings);
  }
  find_cycles(system, findings);
}

}  // namespace ballast::tools::check
