#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ballast/config/model.hpp"
#include "ballast/config/report.hpp"
#include "ballast/core/outcome.hpp"
#include "ballast/tools/graph/graph.hpp"
#include "ballast/tools/simulate/scenario/model.hpp"

// A setting with every name looked up and every route matched, so that a run only follows pointers.

namespace ballast::tools::simulate {

/// A dependency of a service, or its `inbound`.
struct Link {
  /// Which replica an attempt reaches.
  enum class Spread : std::uint8_t {
    own_replica,
    by_endpoint,
    at_random,  ///< Its one endpoint is a load balancer.
  };

  /// SERVICE/DEPENDENCY
  std::string name{};
  const config::Dependency* config = nullptr;
  /// An index into `Plan::tiers`.
  std::size_t callee = 0;
  Spread spread = Spread::by_endpoint;
  bool is_inbound = false;
  /// The first is for the requests that match no other. They have the endpoints that the scenario gives them.
  std::vector<config::Route> routes{};
  /// Where those begin among a replica's pipelines.
  std::size_t first_pipeline = 0;
};

/// All the replicas of one service.
struct Tier {
  Service service{};
  /// Null if it has no sidecar.
  const config::File* file = nullptr;
  std::uint32_t replicas = 1;
  std::vector<Link> links{};
  /// The service's own, and then those of its routes.
  std::vector<Conditions> conditions{};
};

struct Stop;

/// What a sidecar does with one kind of request.
struct Hop {
  const Link* link = nullptr;
  const config::Route* route = nullptr;
  // These two are indices into a replica's.
  std::size_t link_index = 0;
  std::size_t pipeline = 0;
  Safety safety = Safety::write;
  bool reads = false;
  bool trusts_callers = false;
  bool keeps_copies = false;
  std::string path{};
  /// Where its attempts go.
  const Stop* next = nullptr;
  /// One for each of the route's fallbacks. Null unless that is another dependency.
  std::vector<const Hop*> fallbacks{};
};

/// What a service does with one kind of request.
struct Task {
  struct Errand {
    const Stop* stop = nullptr;
    std::uint32_t times = 1;
    /// Otherwise the service can answer without it.
    bool is_needed = true;
  };

  /// An index into `Tier::conditions`.
  std::size_t handler = 0;
  std::vector<std::vector<Errand>> steps{};
};

/// Where a request can be sent.
struct Stop {
  std::size_t tier = 0;
  std::variant<Task, Hop> does{};
  /// By tier, the requests that one sent here causes if nothing is retried, hedged or refused.
  std::map<std::size_t, double> demand{};
};

/// Its parts point to each other. It can be moved, but not copied.
struct Plan {
  Setting setting{};
  std::unique_ptr<const graph::Graph> graph{};
  std::vector<Tier> tiers{};
  std::vector<std::unique_ptr<Stop>> stops{};
  /// One for each of the setting's loads.
  std::vector<const Stop*> entries{};
  /// What the files ask for that a run leaves out.
  std::vector<std::string> omissions{};

  [[nodiscard]] std::optional<std::size_t> find_tier(std::string_view service) const;
  /// An empty name stands for the only load, if there is only one.
  [[nodiscard]] std::optional<std::size_t> find_load(std::string_view name) const;
};

/// The result cannot be run if a problem was reported.
[[nodiscard]] Plan make_plan(Setting setting, graph::Graph graph, config::Report& report);

/// The replicas that a change of this tier is about, as the first index and the one past the last.
[[nodiscard]] std::pair<std::uint32_t, std::uint32_t> replicas_of(const Change& change, const Tier& tier);

}  // namespace ballast::tools::simulate
