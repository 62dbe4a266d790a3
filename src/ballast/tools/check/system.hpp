#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/core/pinned.hpp"
#include "ballast/tools/check/level.hpp"
#include "ballast/tools/graph/graph.hpp"

// The call graph as the pipelines that a request passes. No file says which request leads to which call, so
// any may lead to any.

namespace ballast {
struct Allowance;
}

namespace ballast::tools::check {

/// One pipeline: a service's `inbound`, or one of its dependencies.
struct Hop {
  std::size_t index = 0;
  const graph::Service* service = nullptr;
  const config::Dependency* dependency = nullptr;
  /// Null for `inbound`.
  const graph::Edge* edge = nullptr;
  /// Requests come straight here from the service's callers, and not from its program.
  bool is_front = false;
  // These two are indices into `System::junctions`.
  std::size_t from = 0;
  /// Without a value if nothing is known to follow, or if the hop closes a cycle.
  std::optional<std::size_t> to{};
  /// The dependency's own first, unless a route takes all its requests.
  std::vector<Level> levels{};

  /// "orders → inventory" or "orders inbound", fit to print.
  [[nodiscard]] std::string name() const;
  /// The service that takes its requests.
  [[nodiscard]] const std::string& called() const;
  /// What it keeps and lends when it is given `retries`.
  [[nodiscard]] Allowance allowance(const Level& level, const Request& request,
                                    std::optional<std::uint8_t> retries) const;
};

/// Where hops meet: the entrance of a service, or its program behind `inbound`.
struct Junction {
  std::vector<const Hop*> out{};
  /// Requests start here.
  bool is_entry = false;
};

struct System : Pinned {
  explicit System(graph::Graph joined);

  [[nodiscard]] static std::size_t entrance_of(std::size_t service) { return 2 * service; }
  [[nodiscard]] const graph::Service& service_at(std::size_t junction) const {
    return graph.services[junction / 2];
  }
  /// Null if the service has none.
  [[nodiscard]] const Hop* inbound_of(std::size_t service) const;
  /// The dependency of this name in the file of `hop`, which must have one.
  [[nodiscard]] const Hop& sibling_of(const Hop& hop, std::string_view name) const;

  const graph::Graph graph;
  /// Each comes after all that lead to it.
  std::vector<Hop> hops;
  std::vector<Junction> junctions;
  /// In the order of `graph.edges`.
  std::vector<const Hop*> edge_hops;
};

/// The first hop's service, and then each dependency that is called.
[[nodiscard]] std::vector<std::string_view> names_along(std::span<const Hop* const> hops);
/// The same with arrows between, fit to print. A long path loses its middle.
[[nodiscard]] std::string path_text(std::span<const Hop* const> hops);

}  // namespace ballast::tools::check
