#pragma once

#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "ballast/core/pipeline.hpp"
#include "ballast/core/stale/store.hpp"
#include "ballast/tools/simulate/plan/plan.hpp"

namespace ballast::tools::simulate {

class Job;

/// One process of a service, with its workers and queue, and the state of its own sidecar.
class Replica : Pinned {
 public:
  explicit Replica(const Tier& tier);
  ~Replica();

  [[nodiscard]] const Tier& tier() const { return tier_; }
  [[nodiscard]] Pipeline& pipeline(std::size_t index) { return *pipelines_[index]; }
  /// Null unless a route of the link has a stale fallback.
  [[nodiscard]] StaleStore* copies(std::size_t link) { return copies_[link].get(); }

  [[nodiscard]] const Conditions& conditions(std::size_t handler = 0) const { return conditions_[handler]; }
  [[nodiscard]] State state() const { return state_; }
  /// Replaces the faults that it had. If it goes down, its queue is forgotten.
  void suffer(const Conditions& faults);

  /// Never overtakes the queue.
  [[nodiscard]] bool take_worker();
  void free_worker();
  /// False if the queue is full.
  [[nodiscard]] bool enqueue(Job& job);

 private:
  void live_under(std::span<const Conditions> present);
  void serve_queue();
  [[nodiscard]] bool has_idle_worker() const { return busy_ < workers_; }

  const Tier& tier_;
  std::span<const Conditions> conditions_;
  std::uint32_t busy_ = 0;
  // These two repeat the conditions, since every request asks for them.
  std::uint32_t workers_ = 0;
  State state_ = State::up;
  std::vector<std::unique_ptr<Pipeline>> pipelines_;
  std::deque<Job*> queue_;
  std::vector<std::unique_ptr<StaleStore>> copies_;
  /// Most replicas never have a fault, and share their tier's.
  std::vector<Conditions> own_conditions_;
};

}  // namespace ballast::tools::simulate
