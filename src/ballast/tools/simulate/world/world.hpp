#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <vector>

#include "ballast/tools/simulate/results/recorder.hpp"
#include "ballast/tools/simulate/world/exchange.hpp"
#include "ballast/tools/simulate/world/job.hpp"
#include "ballast/tools/simulate/world/users.hpp"

namespace ballast::tools::simulate {

/// All that exists in one run. Each member outlives those after it, which point to it.
struct World : Pinned {
  /// A monotonic clock does not start at zero either.
  static constexpr Instant start{std::chrono::hours{24}};

  World(const Plan& to_follow, std::uint64_t seed);

  [[nodiscard]] Duration elapsed() const { return now - start; }
  /// No more users come, though some may still wait.
  [[nodiscard]] bool is_over() const { return elapsed() >= plan.setting.duration; }

  /// Lets the next thing happen, unless there is none until `limit`.
  bool step(Instant limit);

  /// As a load balancer would choose, which knows nothing of their health.
  [[nodiscard]] Replica& any_replica_of(std::size_t tier);
  [[nodiscard]] Replica& replica_behind(const Link& link, std::uint32_t endpoint, Replica& caller);

  const Plan& plan;
  Instant now = start;
  Random random;
  Agenda agenda;
  Recorder recorder;
  /// By tier.
  std::vector<std::vector<std::unique_ptr<Replica>>> fleet;
  Network network;
  Pool<Exchange> exchanges;
  Pool<Job> jobs;
  Pool<User> users;

 private:
  void take(Trip& request);
};

}  // namespace ballast::tools::simulate
