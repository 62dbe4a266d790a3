#pragma once

#include <map>
#include <vector>

#include <sys/types.h>

#include "ballast/net/signal.hpp"
#include "ballast/net/timer.hpp"

namespace ballast::process {

/// Reaps every child of this process, also the orphans that it is handed as PID 1. There may be only one.
///
/// A warden that is killed leaves its family to this process. The reaper kills those, and only then tells of
/// the warden's end, so that two runs of a command never overlap.
class Reaper final : net::Watcher, Pinned {
 public:
  explicit Reaper(net::Loop& loop);
  /// Gives the wardens, which must have been told to kill, a moment to do so.
  ~Reaper();

  /// Wakes `on_end` once nothing is left of the warden or its family. A null one is not woken.
  void watch(pid_t warden, net::Watcher* on_end) { wardens_[warden].on_end = on_end; }

  /// Kills the warden, if it is still there, and then its family.
  void kill(pid_t warden) const;

 private:
  struct Watched {
    net::Watcher* on_end = nullptr;
    bool has_ended = false;
  };

  void wake() override;
  /// Returns whether something is left of a killed warden's family.
  bool reap();

  net::Loop& loop_;
  /// Children of the program that this one replaced.
  std::vector<pid_t> inherited_;
  std::map<pid_t, Watched> wardens_;
  Instant hunt_ends_ = Instant::min();
  net::Signal child_ended_;
  net::Timer timer_;
};

}  // namespace ballast::process
