#pragma once

#include <string>
#include <vector>

#include "ballast/tools/check/system.hpp"

// How many attempts one request at an entry can become, when everything below it fails.

namespace ballast::tools::check {

struct Factors {
  /// If every service forwards `baggage`.
  double with_propagation = 1;
  double without_propagation = 1;
};

struct Path {
  std::vector<const Hop*> hops{};
  /// At its last hop.
  Factors worst{};
  /// What the budgets alone hold it to in a long outage.
  double budgeted = 1;
};

struct Amplification {
  /// Graphs can have more paths than any integer holds.
  double path_count = 0;
  /// The worst first. If there are too many, only the worst of all are here.
  std::vector<Path> paths{};
  /// For each hop, on its worst path.
  std::vector<Factors> at_hop{};
};

[[nodiscard]] Amplification amplification_in(const System& system);

/// Such as "27×", "1.33×" or "5.15e+47×".
[[nodiscard]] std::string times(double factor);

}  // namespace ballast::tools::check
