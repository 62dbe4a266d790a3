#include "ballast/sidecar/supervise/child.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "ballast/sidecar/log.hpp"

namespace ballast::sidecar {
namespace {

VitalsSettings vitals_of(const config::Child& child) {
  const auto rules = [&](ProbeRole role) {
    const auto& probe = child.probes.at(std::to_underlying(role));
    return probe ? std::optional{probe->rules()} : std::nullopt;
  };
  return {.startup = rules(ProbeRole::startup),
          .liveness = rules(ProbeRole::liveness),
          .readiness = rules(ProbeRole::readiness)};
}

}  // namespace

Child::Child(process::Nursery& nursery, const config::Child& config, rlim_t most_descriptors,
             net::Watcher& watcher)
    : nursery_{nursery},
      config_{config},
      charge_{
          .program = {.words = config.command, .variables = config.variables, .directory = config.directory},
          .terms = {.stop_signal = config.stop_signal,
                    .grace = config.stop_grace,
                    .most_descriptors = most_descriptors}},
      watcher_{watcher} {
  for (std::size_t role = 0; role < examiners_.size(); ++role) {
    if (const auto& probe = config.probes.at(role)) examiners_.at(role).emplace(nursery, *probe, charge_);
  }
}

void Child::start() {
  phase_ = Phase::launching;
  was_condemned_ = false;
  process_.emplace(nursery_, charge_, on_change_);
}

void Child::stop() {
  if (phase_ == Phase::over) return;
  log_info(config_.name + ": stopping");
  phase_ = Phase::stopping;
  was_condemned_ = is_condemned();
  stop_probing();
  process_->stop();
}

bool Child::signal(int number) const {
  if (id() != 0) process_->signal(number);
  return id() != 0;
}

void Child::forward(int signal) const {
  if (process_ && std::ranges::count(config_.forward_signals, signal) > 0) process_->signal(signal);
}

std::optional<process::Ending> Child::take_ending() {
  if (!process_ || !process_->is_gone()) return std::nullopt;
  const std::optional<process::Ending> ending = process_->ending();
  process_.reset();
  return ending;
}

void Child::follow_process() {
  if (phase_ == Phase::launching && process_->id() != 0) {
    log_info(fmt::format("{}: launched as process {}", config_.name, process_->id()));
    phase_ = Phase::running;
    timer_.set(vitals_.emplace(vitals_of(config_), nursery_.loop.now()).next_wake());
  }
  if (phase_ != Phase::over && process_->ending()) {
    note_ending(*process_->ending());
    phase_ = Phase::over;
    stop_probing();
  }
  watcher_.wake();
}

void Child::note_ending(const process::Ending& ending) {
  last_ending_ = account_of(ending, charge_.program);
  if (was_condemned_) last_ending_ += ", after " + last_failed_probe_;
  const bool obeyed = phase_ == Phase::stopping && ending.signal != SIGKILL;
  (obeyed || ending.is_clean() ? log_info : log_warning)(config_.name + ": " + last_ending_);
  if (ending.left_descendants && phase_ != Phase::stopping) {
    log_warning(config_.name + ": stopping the processes that it left behind" +
                (ending.signal == 0 ? "; a command must stay in the foreground" : ""));
  }
}

void Child::probe() {
  while (const std::optional<ProbeRole> role = vitals_->next(nursery_.loop.now())) {
    examiners_.at(std::to_underlying(*role))->check([this, role](const Probe::Result& result) {
      judge(*role, result);
    });
  }
  timer_.set(vitals_->next_wake());
}

void Child::judge(ProbeRole role, const Probe::Result& result) {
  using Verdict = Probe::Result::Verdict;
  const bool had_started = has_started();
  const bool was_healthy = has_been_healthy();
  const bool was_ready = is_ready();
  if (result.verdict == Verdict::unknown) {
    log_seldom("a probe is not counted: " + result.why);
    vitals_->discount(role);
  } else {
    vitals_->report(role, result.verdict == Verdict::passed);
  }
  if (result.verdict == Verdict::failed)
    last_failed_probe_ = fmt::format("the {} probe failed: {}", name_of(role), result.why);
  timer_.set(vitals_->next_wake());

  if (is_condemned()) {
    log_warning(fmt::format("{}: {}", config_.name, last_failed_probe_));
  } else if (was_ready && !is_ready()) {
    log_warning(fmt::format("{}: is not ready; {}", config_.name, last_failed_probe_));
  } else if (has_started() != had_started || is_ready() != was_ready) {
    log_info(config_.name + (had_started ? ": is ready" : ": has started"));
  } else if (has_been_healthy() == was_healthy) {
    return;
  }
  watcher_.wake();
}

void Child::stop_probing() {
  vitals_.reset();
  timer_.set(never);
  for (auto& examiner : examiners_) {
    if (examiner) examiner->cancel();
  }
}

}  // namespace ballast::sidecar
