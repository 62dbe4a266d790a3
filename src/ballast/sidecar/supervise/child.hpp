#pragma once

#include <array>
#include <optional>
#include <string>

#include "ballast/core/supervise/vitals.hpp"
#include "ballast/sidecar/supervise/examiner.hpp"

namespace ballast::sidecar {

/// A supervised command through all its runs: its process, its probes, and what is logged of them.
class Child : Pinned {
 public:
  /// `config` must outlive it. `watcher` is woken when an answer below may have changed.
  Child(process::Nursery& nursery, const config::Child& config, rlim_t most_descriptors,
        net::Watcher& watcher);

  void start();
  void stop();
  /// Returns whether the command runs.
  bool signal(int number) const;
  /// If it is among those that the child is to get.
  void forward(int signal) const;
  /// Once nothing is left of a run: how it ended, which is given only once.
  [[nodiscard]] std::optional<process::Ending> take_ending();

  [[nodiscard]] const config::Child& config() const { return config_; }
  /// Zero unless the command runs.
  [[nodiscard]] pid_t id() const { return process_ && !process_->ending() ? process_->id() : 0; }
  [[nodiscard]] bool has_started() const { return vitals_ && vitals_->has_started(); }
  [[nodiscard]] bool has_been_healthy() const { return vitals_ && vitals_->has_been_healthy(); }
  [[nodiscard]] bool is_ready() const { return vitals_ && vitals_->is_ready(); }
  [[nodiscard]] bool is_condemned() const { return vitals_ && vitals_->is_condemned(); }
  /// How the last run ended, and why. Empty if none has.
  [[nodiscard]] const std::string& last_ending() const { return last_ending_; }
  /// Empty if no probe has failed.
  [[nodiscard]] const std::string& last_failed_probe() const { return last_failed_probe_; }

 private:
  enum class Phase : std::uint8_t { launching, running, stopping, over };

  void follow_process();
  void note_ending(const process::Ending& ending);
  void probe();
  void judge(ProbeRole role, const Probe::Result& result);
  void stop_probing();

  process::Nursery& nursery_;
  const config::Child& config_;
  const process::Charge charge_;
  net::Watcher& watcher_;
  net::Callback on_change_{[this] { follow_process(); }};
  net::Callback on_probe_due_{[this] { probe(); }};
  net::Timer timer_{nursery_.loop, on_probe_due_};
  std::array<std::optional<Examiner>, probe_roles.size()> examiners_;
  std::optional<process::Process> process_;
  Phase phase_ = Phase::over;
  /// Only while it is `running`.
  std::optional<Vitals> vitals_;
  bool was_condemned_ = false;
  std::string last_ending_;
  std::string last_failed_probe_;
};

}  // namespace ballast::sidecar
