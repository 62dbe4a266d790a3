#pragma once

#include <vector>

#include "ballast/tools/check/system.hpp"

// How much time the hops above leave to those below.

namespace ballast::tools::check {

struct Limit {
  Duration time = forever;
  /// Whose timeout it comes from. Null while there is none.
  const Hop* hop = nullptr;
  /// A file sets it, so it is no default.
  bool is_set = false;
};

/// What one attempt of `level` leaves to the next hop, when it is called within `outer`.
[[nodiscard]] Limit limit_below(const Hop& hop, const Level& level, Limit outer);

/// For each junction: that of its most hurried caller, on that caller's most patient route.
[[nodiscard]] std::vector<Limit> limits_in(const System& system);

}  // namespace ballast::tools::check
