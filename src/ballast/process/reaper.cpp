#include "ballast/process/reaper.hpp"

#include <algorithm>
#include <csignal>
#include <thread>

#include <sys/prctl.h>
#include <sys/wait.h>

#include "ballast/process/descendants.hpp"

namespace ballast::process {
namespace {

/// A process that is stuck in the kernel, or is another user's, can outlast SIGKILL.
constexpr Duration longest_hunt = std::chrono::seconds{2};

}  // namespace

Reaper::Reaper(net::Loop& loop)
    : loop_{loop}, inherited_{descendants()}, child_ended_{loop, SIGCHLD, *this}, timer_{loop, *this} {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  sigset_t child_ended;
  ::sigemptyset(&child_ended);
  ::sigaddset(&child_ended, SIGCHLD);
  ::pthread_sigmask(SIG_UNBLOCK, &child_ended, nullptr);
  timer_.set(loop.now());  // some may have ended already
}

Reaper::~Reaper() {
  const Instant limit = after(loop_.read_clock(), longest_hunt);
  const auto is_left = [](const auto& warden) { return !warden.second.has_ended; };
  while ((reap() || std::ranges::any_of(wardens_, is_left)) && loop_.read_clock() < limit)
    std::this_thread::sleep_for(between_kills);
}

void Reaper::kill(pid_t warden) const {
  const auto found = wardens_.find(warden);
  if (found != wardens_.end() && !found->second.has_ended) ::kill(warden, SIGKILL);
}

bool Reaper::reap() {
  int status = 0;
  for (pid_t ended = 0; (ended = ::waitpid(-1, &status, WNOHANG)) > 0;) {
    std::erase(inherited_, ended);
    const auto warden = wardens_.find(ended);
    if (warden == wardens_.end()) continue;
    warden->second.has_ended = true;
    if (status != 0) hunt_ends_ = after(loop_.now(), longest_hunt);
  }
  if (loop_.now() >= hunt_ends_) return false;

  std::vector<pid_t> spared = inherited_;
  for (const auto& [warden, watched] : wardens_) spared.push_back(warden);
  if (signal_descendants(SIGKILL, spared) > 0) return true;
  hunt_ends_ = Instant::min();
  return false;
}

void Reaper::wake() {
  if (reap()) return timer_.set(after(loop_.now(), between_kills));
  // One at a time, because a watcher may start and destroy processes.
  const auto has_ended = [](const auto& warden) { return warden.second.has_ended; };
  for (auto ended = wardens_.begin();
       (ended = std::ranges::find_if(wardens_, has_ended)) != wardens_.end();) {
    if (net::Watcher* const on_end = wardens_.extract(ended).mapped().on_end) on_end->wake();
  }
}

}  // namespace ballast::process
