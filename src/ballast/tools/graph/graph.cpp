#include "ballast/tools/graph/graph.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "ballast/config/text.hpp"

namespace ballast::tools::graph {
namespace {

using Names = std::map<std::string, std::size_t, std::less<>>;
/// For each source, the sources that its dependencies name.
using Callees = std::vector<std::vector<std::optional<std::size_t>>>;

/// A gateway's route to a dependency of the service's own name leads to the program behind it, not back in.
bool is_behind_own_gateway(const config::File& file, std::string_view name) {
  return name == file.service && file.gateway &&
         std::ranges::count(file.gateway->routes, name, &config::GatewayRoute::dependency) > 0;
}

Callees callees_of(const std::vector<Source>& sources, const Names& names) {
  Callees callees;
  for (const auto& [path, file] : sources) {
    auto& its = callees.emplace_back();
    for (const config::Dependency& dependency : file.dependencies) {
      const auto named = names.find(service_behind(dependency));
      const bool joins = named != names.end() && !is_behind_own_gateway(file, dependency.name);
      its.push_back(joins ? std::optional{named->second} : std::nullopt);
    }
  }
  return callees;
}

/// Depth first, from those that nobody calls. It keeps its own stack, because a chain can be very long.
std::vector<std::size_t> callers_first(const Callees& callees) {
  std::vector<bool> is_called(callees.size());
  std::vector<std::size_t> starts;
  for (std::size_t source = 0; source < callees.size(); ++source) {
    starts.push_back(source);
    for (const auto& callee : callees[source]) {
      if (callee) is_called[*callee] = true;
    }
  }
  // The order is reversed in the end, so going backwards here keeps that of the files and their dependencies.
  const auto called = std::ranges::stable_partition(starts, [&](std::size_t one) { return !is_called[one]; });
  std::reverse(starts.begin(), called.begin());

  std::vector<std::size_t> finished;
  std::vector<bool> seen(callees.size());
  std::vector<std::pair<std::size_t, std::size_t>> path;  // each with the count of callees that it has left
  const auto visit = [&](std::size_t source) {
    if (!seen[source]) path.emplace_back(source, callees[source].size());
    seen[source] = true;
  };
  for (const std::size_t start : starts) {
    for (visit(start); !path.empty();) {
      auto& [source, left] = path.back();
      if (left == 0) {
        finished.push_back(source);
        path.pop_back();
      } else if (const auto callee = callees[source][--left]) {
        visit(*callee);
      }
    }
  }
  std::ranges::reverse(finished);
  return finished;
}

Graph linked(std::vector<Source> sources, const Callees& callees) {
  const std::vector<std::size_t> order = callers_first(callees);
  std::vector<std::size_t> places(order.size());
  Graph graph;
  for (const std::size_t source : order) {
    places[source] = graph.services.size();
    graph.services.push_back({std::move(sources[source]), {}, {}, true});
  }
  for (const std::size_t source : order) {
    for (std::size_t index = 0; index < callees[source].size(); ++index) {
      Edge edge{.caller = places[source], .dependency = index};
      graph.services[edge.caller].calls.push_back(graph.edges.size());
      if (const auto callee = callees[source][index]) {
        edge.callee = places[*callee];
        edge.closes_cycle = *edge.callee <= edge.caller;
        graph.services[*edge.callee].callers.push_back(graph.edges.size());
        graph.services[*edge.callee].is_entry &= edge.closes_cycle;
      }
      graph.edges.push_back(edge);
    }
  }
  return graph;
}

}  // namespace

std::optional<std::size_t> Graph::find(std::string_view service) const {
  for (std::size_t index = 0; index < services.size(); ++index) {
    if (services[index].file.service == service) return index;
  }
  return std::nullopt;
}

Joined join(std::vector<Source> sources) {
  std::erase_if(sources, [](const Source& source) { return all_dependencies(source.file).empty(); });
  Names names;
  std::vector<config::Problem> problems;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const auto& [path, file] = sources[index];
    const auto [first, fresh] = names.emplace(file.service, index);
    if (fresh) continue;
    const auto line = file.lines.find("service");
    problems.push_back({.file = path,
                        .line = line == file.lines.end() ? 1 : line->second,
                        .message = "the service " + config::shown(file.service) + " is also described by " +
                                   sources[first->second].path + "; give one file for each service"});
  }
  if (!problems.empty()) return std::unexpected{std::move(problems)};
  const Callees callees = callees_of(sources, names);
  return linked(std::move(sources), callees);
}

Joined load(std::span<const std::string> paths) {
  std::vector<Source> sources;
  std::vector<config::Problem> problems;
  std::set<std::filesystem::path> seen;
  for (const std::string& path : paths) {
    std::error_code unresolved;
    const auto place = std::filesystem::canonical(path, unresolved);
    if (!unresolved && !seen.insert(place).second) continue;
    if (auto file = config::load(path)) {
      sources.push_back({.path = path, .file = std::move(*file)});
    } else {
      problems.insert(problems.end(), file.error().begin(), file.error().end());
    }
  }
  if (!problems.empty()) return std::unexpected{std::move(problems)};
  return join(std::move(sources));
}

}  // namespace ballast::tools::graph
