#pragma once

#include <expected>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ballast/tools/check/system.hpp"

namespace ballast::tools::check {

/// The times that one level should have.
struct Proposal {
  const Hop* hop = nullptr;
  const Level* level = nullptr;
  /// Keys such as "retry.backoff", with their values. `timeout` is the first, and a stage's keys are
  /// together.
  std::vector<std::pair<std::string_view, Duration>> keys{};
};

/// Shares `target` out from each entry downwards. The error names the hop at which it runs out.
[[nodiscard]] std::expected<std::vector<Proposal>, std::string> propose(const System& system,
                                                                        Duration target);

}  // namespace ballast::tools::check
