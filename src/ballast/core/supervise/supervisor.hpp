#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/core/supervise/intensity.hpp"

namespace ballast {

enum class ChildState : std::uint8_t {
  waiting,  ///< For its turn, or for a gap to pass.
  starting,
  running,
  stopping,
  stopped,   ///< With its supervisor.
  finished,  ///< Its kind of child is not restarted after such an end.
};

inline constexpr std::array<std::string_view, 6> child_state_names{"waiting",  "starting", "running",
                                                                   "stopping", "stopped",  "finished"};

[[nodiscard]] constexpr std::string_view name_of(ChildState state) {
  return child_state_names.at(static_cast<std::size_t>(state));
}

/// Decides when the workers of a tree start and stop, whether they are processes, threads or connections.
/// Not thread-safe.
///
/// Its driver takes each action from `next` after every event and at `next_wake`. It answers a `start` with
/// `started` once the worker is up, and reports every end with `ended`, whether it was ordered or not.
class Supervisor {
 public:
  /// A place in the tree, counted in the order of reading.
  using Id = std::size_t;
  static constexpr Id root = 0;

  struct Node {
    std::string name;
    Restart restart = Restart::permanent;
    SupervisionRules rules;
    Id parent = root;
    /// None if it is a worker.
    std::vector<Id> children{};
    ChildState state = ChildState::stopped;
    std::uint64_t starts = 0;

    [[nodiscard]] bool is_alive() const {
      return state >= ChildState::starting && state <= ChildState::stopping;
    }
    [[nodiscard]] std::uint64_t restarts() const { return starts > 0 ? starts - 1 : 0; }
  };

  struct Action {
    enum class Kind : std::uint8_t {
      start,
      stop,
      // These two are only news.
      restart_planned,  ///< After the `gap`.
      gave_up,          ///< The supervisor will stop its children, and then fail itself.
    };

    Kind kind;
    Id node;
    Duration gap{};
    /// The child whose end made it give up.
    Id culprit = root;
  };

  enum class End : std::uint8_t { clean, failed };
  enum class Health : std::uint8_t { unproven, proven };

  /// Throws `std::invalid_argument` if there is no child, or some rules cannot work.
  explicit Supervisor(const ChildSettings& tree);

  [[nodiscard]] std::optional<Action> next(Instant now);
  /// Holds once `next` has no more to give.
  [[nodiscard]] Instant next_wake() const { return next_wake_; }

  /// A worker that has yet to pass a liveness probe is `unproven`, and is reported again once it has. The
  /// restarts that led to a run are forgotten only if that is proven.
  void started(Id worker, Health health = Health::proven);
  void ended(Id worker, End end, Instant now);
  /// Has a worker stopped, and takes its end for a failure.
  void condemn(Id worker);
  /// Stops the whole tree, the last child first.
  void stop();

  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  /// It has finished, or a supervisor above it has.
  [[nodiscard]] bool has_finished(Id id) const;
  /// In its latest run. A supervisor has, once each of its children has.
  [[nodiscard]] bool has_been_healthy(Id id) const { return fates_.at(id).was_healthy; }
  /// No worker is alive, and none will be started again.
  [[nodiscard]] bool is_over() const;
  [[nodiscard]] bool has_given_up() const { return fates_[root].failed; }
  /// It has given up, or a temporary child has failed. One that was only told to stop has not.
  [[nodiscard]] bool has_failed() const { return has_given_up() || lost_a_child_; }

 private:
  /// What is decided for a node, and has yet to happen.
  struct Fate {
    /// Its supervisor wants it stopped, so its end is no fault of its own.
    bool recalled = false;
    bool failed = false;
    bool was_healthy = false;
    Instant not_before = Instant::min();
    Intensity intensity{};
  };

  Id add(const ChildSettings& settings, Id parent);
  void start(Id id);
  void vouch_for(Id id);
  void wind_up(Id id);
  void restart(Id culprit, Duration gap, Instant now);
  /// Each returns whether it changed anything.
  bool step(Id supervisor, Instant now);
  bool start_next_child(Id supervisor, Instant now);

  std::vector<Node> nodes_;
  std::vector<Fate> fates_;
  std::deque<Action> actions_;
  Instant next_wake_ = never;
  bool lost_a_child_ = false;
};

}  // namespace ballast
