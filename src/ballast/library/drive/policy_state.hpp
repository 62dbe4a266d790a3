#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "ballast/core/pipeline.hpp"
#include "ballast/library/options.hpp"

namespace ballast::detail {

/// What a file forbids to the clients that use a policy, whatever their own options say.
struct Cautions {
  bool trusts_methods = true;
  bool propagates = true;
};

/// What the copies of one `Policy` share with each other and with work that outlives them.
class PolicyState : Pinned {
  const std::shared_ptr<PolicyState> dependency_;  // first, so that it outlives the route's pipeline

 public:
  PolicyState(PolicySettings settings, PolicyOptions given);
  PolicyState(PolicySettings settings, const std::shared_ptr<PolicyState>& dependency, Pipeline::Apart apart);

  /// A different one for each call.
  [[nodiscard]] std::uint64_t draw_seed() {
    return options.seed || own_draws == 0 ? draw_shared_seed() : ++own_draws;
  }

  const PolicyOptions options;
  /// Set before the first call.
  Cautions cautions;
  Pipeline pipeline;

 private:
  std::uint64_t draw_shared_seed();

  /// Each thread counts for itself, from a start of its own, so that no cache line is shared.
  static inline constinit thread_local std::uint64_t own_draws = 0;
  const std::uint64_t salt_;
  std::atomic<std::uint64_t> draws_{0};
};

}  // namespace ballast::detail
