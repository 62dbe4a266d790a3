#include "ballast/tools/check/amplification.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "ballast/core/retry/allowance.hpp"

namespace ballast::tools::check {
namespace {

constexpr double most_listed_paths = 50;
constexpr std::size_t worst_paths_of_each_kind = 10;
/// Keeps products finite, since JSON has no infinity.
constexpr double largest_factor = 1e300;

double capped(double factor) { return std::min(factor, largest_factor); }

/// Paths that share their beginnings. Each is known by an index.
class Trails {
 public:
  static constexpr std::size_t empty = 0;

  std::size_t extend(std::size_t trail, const Hop& hop) {
    steps_.emplace_back(trail, &hop);
    return steps_.size() - 1;
  }

  [[nodiscard]] std::vector<const Hop*> hops_of(std::size_t trail) const {
    std::vector<const Hop*> hops;
    for (; trail != empty; trail = steps_[trail].first) hops.push_back(steps_[trail].second);
    std::ranges::reverse(hops);
    return hops;
  }

 private:
  std::vector<std::pair<std::size_t, const Hop*>> steps_{1};
};

/// The requests that arrive at a hop.
struct Load {
  double total = 1;
  /// How many of them come with `retries`. The others are later attempts, which are lent none.
  double leading = 1;
  /// Without a value, each starts a chain of its own.
  std::optional<std::uint8_t> retries{};
  std::size_t trail = Trails::empty;

  [[nodiscard]] bool outweighs(const Load& other) const {
    return retries == other.retries && total >= other.total && leading >= other.leading;
  }
};

/// A load that is lighter now can become the heavier below, if it has retries left. So this keeps all that no
/// other outweighs.
using Loads = std::vector<Load>;

void add_load(Loads& loads, const Load& load) {
  if (std::ranges::any_of(loads, [&](const Load& known) { return known.outweighs(load); })) return;
  std::erase_if(loads, [&](const Load& known) { return load.outweighs(known); });
  loads.push_back(load);
}

Loads loads_after(const Hop& hop, const Loads& arriving) {
  Loads loads;
  for (const Level& level : hop.levels) {
    for (const Request& request : level.requests) {
      for (Load load : arriving) {
        const auto [kept, lent] = hop.allowance(level, request, load.retries);
        load.total = capped((load.total * (level.hedges(request) ? 2 : 1)) + (load.leading * kept));
        load.retries = level.rules.propagate ? std::optional{lent} : std::nullopt;
        if (load.retries.value_or(0) == 0) load.leading = load.total;
        add_load(loads, load);
      }
    }
  }
  return loads;
}

const Load& heaviest(const Loads& loads) { return *std::ranges::max_element(loads, {}, &Load::total); }

/// The attempts of one call that nothing above restrains.
double attempts_alone(const Hop& hop) { return heaviest(loads_after(hop, Loads(1))).total; }

double attempts_within_budgets(const Hop& hop) {
  double most = 1;
  for (const Level& level : hop.levels) {
    for (const Request& request : level.requests) {
      const double retries = hop.allowance(level, request, std::nullopt).kept;
      const double hedges = level.hedges(request) ? level.policy().hedge.budget : 0;
      most = std::max(most, 1 + std::min(retries, level.policy().retry.budget.value_or(retries)) + hedges);
    }
  }
  return most;
}

Path measured(std::vector<const Hop*> hops) {
  Path path{.hops = std::move(hops)};
  Loads loads(1);
  for (const Hop* hop : path.hops) {
    loads = loads_after(*hop, loads);
    path.worst.without_propagation = capped(path.worst.without_propagation * attempts_alone(*hop));
    path.budgeted = capped(path.budgeted * attempts_within_budgets(*hop));
  }
  path.worst.with_propagation = heaviest(loads).total;
  return path;
}

std::vector<std::size_t> every_trail(const System& system, Trails& trails) {
  std::vector<std::vector<std::size_t>> arriving(system.junctions.size());
  std::vector<std::size_t> ended;
  for (const Hop& hop : system.hops) {
    if (system.junctions[hop.from].is_entry) arriving[hop.from] = {Trails::empty};
    for (const std::size_t trail : arriving[hop.from])
      (hop.to ? arriving[*hop.to] : ended).push_back(trails.extend(trail, hop));
  }
  return ended;
}

/// What the paths to one place come to, however many they are.
struct Arrivals {
  double paths = 0;
  Loads with{};
  Load without{.total = 0};

  void add(const Arrivals& more) {
    paths = capped(paths + more.paths);
    for (const Load& load : more.with) add_load(with, load);
    if (more.without.total > without.total) without = more.without;
  }
};

Arrivals passed_through(const Hop& hop, Arrivals arrivals, Trails& trails) {
  arrivals.with = loads_after(hop, arrivals.with);
  for (Load& load : arrivals.with) load.trail = trails.extend(load.trail, hop);
  arrivals.without.total = capped(arrivals.without.total * attempts_alone(hop));
  arrivals.without.trail = trails.extend(arrivals.without.trail, hop);
  return arrivals;
}

void add_heaviest_trails(Loads ends, std::vector<std::size_t>& trails) {
  std::ranges::stable_sort(ends, std::greater{}, &Load::total);
  ends.resize(std::min(ends.size(), worst_paths_of_each_kind));
  for (const Load& end : ends) trails.push_back(end.trail);
}

}  // namespace

Amplification amplification_in(const System& system) {
  Amplification result;
  Trails trails;
  std::vector<Arrivals> arriving(system.junctions.size());
  Loads ends_with;
  Loads ends_without;
  for (const Hop& hop : system.hops) {
    if (system.junctions[hop.from].is_entry)
      arriving[hop.from] = {.paths = 1, .with = Loads(1), .without = {}};
    const Arrivals passed = passed_through(hop, arriving[hop.from], trails);
    result.at_hop.push_back(
        {.with_propagation = heaviest(passed.with).total, .without_propagation = passed.without.total});
    if (hop.to) {
      arriving[*hop.to].add(passed);
    } else {
      result.path_count = capped(result.path_count + passed.paths);
      ends_with.push_back(heaviest(passed.with));
      ends_without.push_back(passed.without);
    }
  }

  std::vector<std::size_t> listed;
  if (result.path_count <= most_listed_paths) {
    listed = every_trail(system, trails);
  } else {
    add_heaviest_trails(std::move(ends_with), listed);
    add_heaviest_trails(std::move(ends_without), listed);
  }
  std::set<std::vector<const Hop*>> distinct;
  for (const std::size_t trail : listed) distinct.insert(trails.hops_of(trail));
  for (const auto& hops : distinct) result.paths.push_back(measured(hops));
  std::ranges::stable_sort(result.paths, std::greater{}, [](const Path& path) {
    return std::pair{path.worst.with_propagation, path.worst.without_propagation};
  });
  return result;
}

std::string times(double factor) {
  return factor >= 100 && factor < 1e9 ? fmt::format("{:.0f}×", factor) : fmt::format("{:.3g}×", factor);
}

}  // namespace ballast::tools::check
