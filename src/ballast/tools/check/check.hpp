#pragma once

#include <cstddef>
#include <vector>

#include "ballast/tools/check/amplification.hpp"
#include "ballast/tools/check/findings.hpp"

namespace ballast::tools::check {

/// It points into the system that was examined.
struct Verdict {
  /// For each junction.
  std::vector<Limit> limits{};
  Amplification amplification{};
  /// By file and line, the waived ones included.
  std::vector<Finding> findings{};

  [[nodiscard]] std::size_t unwaived() const;
};

[[nodiscard]] Verdict examine(const System& system);

/// Waivers that name no finding. The loader lets them pass, since they cannot harm a running sidecar.
[[nodiscard]] std::vector<config::Problem> unknown_waivers(const System& system);

}  // namespace ballast::tools::check
