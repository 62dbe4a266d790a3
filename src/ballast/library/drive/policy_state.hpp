#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "ballast/core/pipeline.hpp"
#include "ballast/library/options.hpp"

namespace ballast::detail {

/// What the copies of one `Policy` share with each other and with work that outlives them.
class PolicyState : Pinned {
  const std::shared_ptr<PolicyState> dependency_;  // first, so that it outlives the route's pipeline

 public:
  PolicyState(PolicySettings settings, PolicyOptions given);
  PolicyState(PolicySettings settings, const std::shared_ptr<PolicyState>& dependency, Pipeline::Apart apart);

  /// A different one for each call.
  [[nodiscard]] std::uint64_t draw_seed();

  const PolicyOptions options;
  Pipeline pipeline;

 private:
  const std::uint64_t salt_;
  std::atomic<std::uint64_t> draws_{0};
};

}  // namespace ballast::detail
