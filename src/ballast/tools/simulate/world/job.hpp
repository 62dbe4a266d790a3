#pragma once

#include <cstdint>
#include <vector>

#include "ballast/tools/simulate/plan/plan.hpp"
#include "ballast/tools/simulate/world/network.hpp"

namespace ballast::tools::simulate {

struct World;

/// A service's handling of one request: it waits for a worker, works, makes its calls, and replies. It ends
/// itself.
class Job final : public Party {
 public:
  Job(World& world, Trip& asked);

  void begin();
  /// Returns whether it takes the worker that it is offered. If not, it has ended.
  [[nodiscard]] bool leave_queue();
  /// Ends it if its replica is down.
  void crash_with_replica();

 private:
  enum class Stage : std::uint8_t { queued, working, calling, replying };

  void ring() override;
  void hear_reply(Trip& trip) override;
  void hear_caller_left() override;

  [[nodiscard]] const Conditions& conditions() const;
  [[nodiscard]] Duration draw_work();
  void finish_work();
  void take_step();
  void give_up_worker();
  void end();

  World& world_;
  Trip& asked_;
  Replica& replica_;
  const Task& task_;
  Reply reply_;
  Stage stage_ = Stage::queued;
  std::uint32_t steps_taken_ = 0;
  std::uint32_t awaited_ = 0;
  std::vector<Network::Line> calls_;
};

}  // namespace ballast::tools::simulate
