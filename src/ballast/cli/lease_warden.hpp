#pragma once

#include <string>
#include <vector>

#include <sys/types.h>

#include "ballast/cli/lease_orders.hpp"
#include "ballast/core/pinned.hpp"
#include "ballast/net/descriptor.hpp"

namespace ballast::cli {

/// A second process, which runs a command for as long as this one keeps allowing it. It has a clock of its
/// own and never waits for a store, so the command stops in time even if this process is killed or stopped.
class Warden : Pinned {
 public:
  /// It forks, so make it before any thread or connection. From now on, signals that would end this process
  /// are kept for the command.
  explicit Warden(std::vector<std::string> command);

  // These two are thread-safe, and do not block.
  void allow(const Allowance& allowance) const { send(allowance); }
  void dismiss() const { send(Dismissal{}); }

  /// Passes signals on until nothing of the command is left.
  [[nodiscard]] Verdict wait() const;

 private:
  void send(const WardenOrder& order) const;
  void kill_orphans() const;

  /// Children of the program that this one replaced.
  std::vector<pid_t> inherited_;
  net::Descriptor signals_;
  net::Descriptor socket_;
  pid_t process_ = 0;
};

}  // namespace ballast::cli
