#pragma once

#include <cstddef>
#include <expected>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/config/load.hpp"

// Sidecars' files, joined wherever a dependency has the name of a service.

namespace ballast::tools::graph {

struct Source {
  std::string path{};
  config::File file{};
};

/// One service's use of one of its dependencies.
struct Edge {
  // These two are indices into `Graph::services`.
  std::size_t caller = 0;
  /// Without a value, no file describes it.
  std::optional<std::size_t> callee{};
  /// An index into the caller's `file.dependencies`.
  std::size_t dependency = 0;
  /// It leads back to a service above it. Without such edges the graph has no cycle.
  bool closes_cycle = false;
};

struct Service : Source {
  // These are indices into `Graph::edges`.
  /// One for each of `file.dependencies`, in their order.
  std::vector<std::size_t> calls{};
  std::vector<std::size_t> callers{};
  /// Only an edge that closes a cycle leads here, if any does.
  bool is_entry = false;
};

struct Graph {
  /// Each comes before those that it calls, except along an edge that closes a cycle.
  std::vector<Service> services{};
  /// In the order of their callers.
  std::vector<Edge> edges{};

  [[nodiscard]] const config::Dependency& dependency_of(const Edge& edge) const {
    return services[edge.caller].file.dependencies[edge.dependency];
  }
  [[nodiscard]] std::optional<std::size_t> find(std::string_view service) const;
};

/// The `service` that it names, or else its own name.
[[nodiscard]] inline const std::string& service_behind(const config::Dependency& dependency) {
  return dependency.service.empty() ? dependency.name : dependency.service;
}

using Joined = std::expected<Graph, std::vector<config::Problem>>;

/// Fails if two files describe one service. Leaves out a file that has neither `inbound` nor a dependency.
[[nodiscard]] Joined join(std::vector<Source> sources);

/// Loads and joins the files, or gives the problems of them all. A file that is named twice counts once.
[[nodiscard]] Joined load(std::span<const std::string> paths);

}  // namespace ballast::tools::graph
