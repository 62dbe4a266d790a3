#pragma once

#include <optional>

#include "ballast/process/process.hpp"
#include "ballast/sidecar/health/probe.hpp"

namespace ballast::sidecar {

/// The description of `ending`, which also names what kept `program` from running.
[[nodiscard]] std::string account_of(const process::Ending& ending, const process::Program& program);

/// One of a child's probes: a `Probe` over the network, or a command that must exit with 0.
class Examiner : Pinned {
 public:
  /// A command runs as `child` does, in its directory and with its variables.
  Examiner(process::Nursery& nursery, const config::ChildProbe& config, process::Charge child);

  /// These two are as a `Probe`'s. Nothing that a command starts outlasts its check.
  void check(Probe::OnDone on_done);
  void cancel();

 private:
  void follow_command();
  void time_out();
  void finish(Probe::Result result);

  process::Nursery& nursery_;
  const Duration timeout_;
  process::Charge charge_;
  std::optional<Probe> probe_;
  Probe::OnDone on_done_;
  Instant deadline_;
  net::Callback on_change_{[this] { follow_command(); }};
  net::Callback on_timeout_{[this] { time_out(); }};
  net::Timer timer_{nursery_.loop, on_timeout_};
  std::optional<process::Process> command_;
};

}  // namespace ballast::sidecar
