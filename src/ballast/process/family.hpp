#pragma once

#include <functional>
#include <optional>

#include <sys/types.h>

#include "ballast/core/pinned.hpp"
#include "ballast/core/time.hpp"
#include "ballast/net/descriptor.hpp"
#include "ballast/process/program.hpp"

namespace ballast::process {

/// A command and all that it starts, as seen from a warden: a process with one thread and no other job.
/// Orphans are handed to the warden, so not even a daemon leaves the family.
class Family : Pinned {
 public:
  /// `in_the_child` runs between `fork` and `exec`. The command is killed if the warden dies.
  void start(Program program, const std::function<void()>& in_the_child = {});

  /// Waits for `exec`, and returns whether it worked.
  [[nodiscard]] bool has_launched();
  /// Zero unless it runs.
  [[nodiscard]] pid_t command() const { return command_; }
  /// Of the command, once it is reaped.
  [[nodiscard]] const std::optional<Ending>& ending() const { return ending_; }

  /// Or until a member ends, or `descriptor` can be read. A negative one is ignored.
  void wait_until(Instant time, int descriptor) const;
  /// Returns whether any member is left.
  bool reap();

  /// Sends every member SIGTERM, and from `kill_at` SIGKILL, until none is left. `wait_until` passes the
  /// time, and may learn of another `kill_at`.
  void disband(const std::function<Instant()>& kill_at, const std::function<void(Instant)>& wait_until);

 private:
  net::Descriptor endings_;
  /// Closes at `exec`, or else brings the failure.
  net::Descriptor launch_;
  Ending launch_failure_;
  pid_t command_ = 0;
  std::optional<Ending> ending_;
};

}  // namespace ballast::process
