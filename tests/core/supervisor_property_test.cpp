#include <algorithm>
#include <vector>

#include <gtest/gtest.h>

#include "ballast/core/random.hpp"
#include "ballast/core/supervise/supervisor.hpp"
#include "support.hpp"

namespace ballast::test {
namespace {

ChildSettings any_tree(Random& random, int depth = 0) {
  ChildSettings child{
      .restart = random.below(2) == 0 ? Restart::permanent : static_cast<Restart>(random.below(3)),
      .rules = {.strategy = static_cast<Strategy>(random.below(3)),
                .max_restarts = random.below(8),
                .within = random.within(100ms, 5s)}};
  if (depth == 0 || (depth < 3 && random.below(4) == 0)) child.children.resize(1 + random.below(4));
  for (ChildSettings& below : child.children) below = any_tree(random, depth + 1);
  return child;
}

/// Workers that start, crash and stop at random, and check each order against what they know themselves.
class Workforce {
 public:
  explicit Workforce(std::uint64_t seed)
      : random_{seed}, supervisor_{any_tree(random_)}, workers_(supervisor_.nodes().size()) {}

  void suffer() {
    for (int i = 0; i < 60; ++i) {
      obey();
      now_ += random_.within(0s, 300ms);
      const Supervisor::Id id = random_.below(static_cast<std::uint32_t>(workers_.size()));
      const std::uint32_t fate = random_.below(6);
      if (workers_[id] == Worker::absent) continue;
      if (fate == 0) {
        end(id);
      } else if (fate == 1) {
        supervisor_.condemn(id);
        condemned_.push_back(id);
      } else {
        proceed(id);
      }
    }
  }

  /// Once the faults cease, all that should run does.
  void recover() {
    settle();
    for (const Supervisor::Node& node : supervisor_.nodes()) {
      if (supervisor_.nodes()[node.parent].state != ChildState::running) continue;
      EXPECT_TRUE(node.state == ChildState::running ||
                  (node.state == ChildState::finished && node.restart != Restart::permanent));
    }
    EXPECT_EQ(supervisor_.nodes().front().is_alive(), !supervisor_.has_given_up());
  }

  void stop() {
    supervisor_.stop();
    settle();
    EXPECT_TRUE(supervisor_.is_over());
    EXPECT_EQ(std::ranges::count(workers_, Worker::absent), std::ssize(workers_));
  }

 private:
  enum class Worker : std::uint8_t { absent, starting, running, stopping };

  void obey() {
    while (const auto action = supervisor_.next(now_)) {
      if (action->kind == Supervisor::Action::Kind::start) check_start(action->node);
      if (action->kind == Supervisor::Action::Kind::stop) check_stop(action->node);
    }
    EXPECT_GT(supervisor_.next_wake(), now_);
    for (Supervisor::Id id = 0; id < workers_.size(); ++id) {
      const Supervisor::Node& node = supervisor_.nodes()[id];
      EXPECT_EQ(node.children.empty() && node.is_alive(), workers_[id] != Worker::absent);
      EXPECT_TRUE(!node.is_alive() || supervisor_.nodes()[node.parent].is_alive());
    }
  }

  void check_start(Supervisor::Id id) {
    EXPECT_EQ(std::exchange(workers_[id], Worker::starting), Worker::absent);
    const Supervisor::Node& parent = supervisor_.nodes()[supervisor_.nodes()[id].parent];
    if (parent.rules.strategy == Strategy::one_for_one) return;
    for (const Supervisor::Id sibling : parent.children) {
      const ChildState state = supervisor_.nodes()[sibling].state;
      if (sibling < id) {
        EXPECT_TRUE(state == ChildState::running || state == ChildState::finished);
      } else if (sibling > id) {
        EXPECT_EQ(workers_[sibling], Worker::absent);
      }
    }
  }

  void check_stop(Supervisor::Id id) {
    const Worker before = std::exchange(workers_[id], Worker::stopping);
    EXPECT_TRUE(before == Worker::starting || before == Worker::running);
    if (std::ranges::count(condemned_, id) > 0) return;
    for (const Supervisor::Id sibling : supervisor_.nodes()[supervisor_.nodes()[id].parent].children)
      EXPECT_TRUE(sibling <= id || !supervisor_.nodes()[sibling].is_alive());
  }

  void end(Supervisor::Id id) {
    workers_[id] = Worker::absent;
    std::erase(condemned_, id);
    supervisor_.ended(id, static_cast<Supervisor::End>(random_.below(2)), now_);
  }

  bool proceed(Supervisor::Id id) {
    const Worker before = workers_[id];
    if (before == Worker::stopping) end(id);
    if (before == Worker::starting) {
      workers_[id] = Worker::running;
      supervisor_.started(id);
    }
    return workers_[id] != before;
  }

  void settle() {
    for (int turns = 0; turns < 1000; ++turns) {
      obey();
      bool moved = false;
      for (Supervisor::Id id = 0; id < workers_.size() && !moved; ++id) moved = proceed(id);
      if (moved) continue;
      if (supervisor_.next_wake() == never) return;
      now_ = supervisor_.next_wake();
    }
    FAIL() << "the tree never came to rest";
  }

  Random random_;
  Supervisor supervisor_;
  std::vector<Worker> workers_;
  std::vector<Supervisor::Id> condemned_;
  Instant now_ = t0;
};

TEST(SupervisorProperty, KeepsItsOrderThroughAnyFaultsAndThenRecoversOrStops) {
  for (std::uint64_t seed = 0; seed < 1000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Workforce workforce{seed};
    workforce.suffer();
    if (seed % 2 == 0) workforce.recover();
    workforce.stop();
  }
}

}  // namespace
}  // namespace ballast::test
