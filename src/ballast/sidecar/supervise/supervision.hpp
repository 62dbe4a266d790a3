#pragma once

#include <list>
#include <map>
#include <string>
#include <vector>

#include "ballast/core/supervise/supervisor.hpp"
#include "ballast/sidecar/supervise/posts.hpp"

namespace ballast::sidecar {

/// A child, or a supervisor below the root, at one moment. A text that there is none of is empty.
struct ChildView {
  std::string name;
  std::string supervisor;
  ChildState state;
  std::uint64_t restarts;
  bool ready = false;
  /// Zero unless its command runs.
  pid_t pid = 0;
  std::string last_ending{};
  std::string last_failed_probe{};
};

/// Runs the tree of `supervise` as its `Supervisor` orders, on the main thread, from the loop's first turn.
/// Destroying it kills what is left.
class Supervision final : net::Watcher, Pinned {
 public:
  /// Children get `most_descriptors` as their limit on open files. `on_over` is woken when `is_over` becomes
  /// true. Throws `std::runtime_error`.
  Supervision(net::Loop& loop, const config::File& file, rlim_t most_descriptors, net::Watcher& on_over);

  /// From now on, children's readiness goes to the endpoints of this one.
  void follow(const Generation& generation);
  void stop();
  /// Sends it to the command of that name, and returns whether that runs.
  bool signal(std::string_view child, int number) const;

  /// Whether the service can take requests. Children that only serve a dependency have no say.
  [[nodiscard]] bool is_ready() const;
  /// No child is left, and none will be started.
  [[nodiscard]] bool is_over() const { return is_over_; }
  [[nodiscard]] bool has_given_up() const { return supervisor_.has_given_up(); }
  [[nodiscard]] bool has_failed() const { return supervisor_.has_failed(); }
  /// All that the children may take to stop, one after another.
  [[nodiscard]] Duration grace() const;
  /// In the order of the file.
  [[nodiscard]] std::vector<ChildView> view() const;

 private:
  struct Forwarder : Pinned {
    Forwarder(Supervision& supervision, int number);

    net::Callback on_signal;
    net::Signal signal;
  };

  void adopt(const config::Child& child, Supervisor::Id& next_id, rlim_t most_descriptors);
  void wake() override;
  void take_news(Supervisor::Id id, Child& child);
  void perform(const Supervisor::Action& action);

  const config::Child tree_;
  net::Watcher& on_over_;
  process::Reaper reaper_;
  process::Nursery nursery_;
  Supervisor supervisor_;
  std::map<Supervisor::Id, Child> children_;
  Posts posts_;
  std::list<Forwarder> forwarders_;
  net::Timer timer_;
  bool is_over_ = false;
};

}  // namespace ballast::sidecar
