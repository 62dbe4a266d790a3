#include "ballast/sidecar/supervise/examiner.hpp"

#include <cerrno>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "ballast/config/text.hpp"

namespace ballast::sidecar {
namespace {

/// The timeout runs from the launch, since the time before that is not the child's.
constexpr Duration longest_launch = std::chrono::seconds{10};

}  // namespace

std::string account_of(const process::Ending& ending, const process::Program& program) {
  if (ending.error == 0) return ending.description();
  const std::string directory = config::visible(program.directory);
  if (ending.is_of_directory) {
    return fmt::format("could not enter its directory `{}`: {}", directory,
                       std::generic_category().message(ending.error));
  }
  return fmt::format("{}; the program is {}{}", ending.description(), config::shown(program.words.front()),
                     directory.empty() ? "" : ", run from `" + directory + "`");
}

Examiner::Examiner(process::Nursery& nursery, const config::ChildProbe& config, process::Charge child)
    : nursery_{nursery}, timeout_{config.probe.timeout}, charge_{std::move(child)} {
  if (config.exec.empty()) probe_.emplace(nursery.loop, config.probe);
  charge_.program.words = config.exec;
  charge_.terms.grace = {};
  charge_.terms.discards_output = true;
}

void Examiner::check(Probe::OnDone on_done) {
  if (probe_) return probe_->check(std::move(on_done));
  on_done_ = std::move(on_done);
  command_.emplace(nursery_, charge_, on_change_);
  timer_.set(after(nursery_.loop.read_clock(), longest_launch));
}

void Examiner::cancel() {
  if (probe_) probe_->cancel();
  timer_.set(never);
  command_.reset();
}

void Examiner::follow_command() {
  using Verdict = Probe::Result::Verdict;
  const std::optional<process::Ending> ending = command_->ending();
  if (!ending) return timer_.set(deadline_ = after(nursery_.loop.now(), timeout_));
  if (ending->is_clean()) return finish({});
  const int error = ending->error;
  const bool is_our_want = error == EAGAIN || error == ENOMEM || error == EMFILE || error == ENFILE;
  finish({.verdict = is_our_want ? Verdict::unknown : Verdict::failed,
          .why = "its command " + account_of(*ending, charge_.program)});
}

void Examiner::time_out() {
  using Verdict = Probe::Result::Verdict;
  if (command_->id() == 0)
    return finish({.verdict = Verdict::unknown, .why = "its command was never launched"});
  finish(Probe::Result::overdue(deadline_, nursery_.loop.now(),
                                fmt::format("its command did not end within {:g}s", in_seconds(timeout_))));
}

void Examiner::finish(Probe::Result result) {
  cancel();
  std::exchange(on_done_, {})(std::move(result));
}

}  // namespace ballast::sidecar
