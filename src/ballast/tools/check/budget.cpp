#include "ballast/tools/check/budget.hpp"

#include <algorithm>
#include <utility>

namespace ballast::tools::check {
namespace {

/// Of two that are equal, the one that a file sets.
Limit tighter(const Limit& one, const Limit& other) {
  return std::pair{other.time, !other.is_set} < std::pair{one.time, !one.is_set} ? other : one;
}

}  // namespace

Limit limit_below(const Hop& hop, const Level& level, Limit outer) {
  const auto take_reserve = [&](Limit& limit) {
    limit.time = between({}, with_reserve(Instant{limit.time}, level.policy().reserve, {}));
  };
  if (hop.edge != nullptr) take_reserve(outer);
  const Limit whole{.time = level.timeout(), .hop = &hop, .is_set = level.sets({"timeout"})};
  Limit limit =
      tighter(tighter(whole, {.time = level.attempt_timeout(), .hop = &hop, .is_set = true}), outer);
  if (hop.edge == nullptr) take_reserve(limit);
  return limit;
}

std::vector<Limit> limits_in(const System& system) {
  std::vector<Limit> limits(system.junctions.size());
  for (const Hop& hop : system.hops) {
    if (!hop.to) continue;
    Limit longest{.time = {}};
    for (const Level& level : hop.levels)
      longest = std::ranges::max(longest, limit_below(hop, level, limits[hop.from]), {}, &Limit::time);
    limits[*hop.to] = tighter(limits[*hop.to], longest);
  }
  return limits;
}

}  // namespace ballast::tools::check
