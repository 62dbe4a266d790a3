#include "ballast/process/family.hpp"

#include <array>
#include <cerrno>
#include <cstdlib>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "ballast/process/descendants.hpp"

namespace ballast::process {
namespace {

/// Returns only if it fails.
Ending become(Program& program, pid_t warden) {
  // The warden may have died before the request took effect.
  if (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != warden) return {.error = errno};
  if (!program.directory.empty() && ::chdir(program.directory.c_str()) != 0)
    return {.error = errno, .is_of_directory = true};
  for (std::string& variable : program.variables) ::putenv(variable.data());  // NOLINT(concurrency-mt-unsafe)
  ::pthread_sigmask(SIG_SETMASK, &program.blocked_signals, nullptr);
  const std::vector<char*> arguments = as_arguments(program.words);
  ::execvp(arguments.front(), arguments.data());
  return {.error = errno};
}

}  // namespace

void Family::start(Program program, const std::function<void()>& in_the_child) {
  sigset_t child_ended;
  ::sigemptyset(&child_ended);
  ::sigaddset(&child_ended, SIGCHLD);
  ::pthread_sigmask(SIG_BLOCK, &child_ended, nullptr);
  endings_ = net::Descriptor{::signalfd(-1, &child_ended, SFD_CLOEXEC | SFD_NONBLOCK)};

  std::array ends{-1, -1};
  const bool prepared =
      endings_ && ::prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 && ::pipe2(ends.data(), O_CLOEXEC) == 0;
  launch_ = net::Descriptor{ends[0]};
  const net::Descriptor report{ends[1]};
  const pid_t warden = ::getpid();
  const pid_t child = prepared ? ::fork() : -1;
  if (child < 0) {
    launch_failure_ = {.error = errno};
    ending_ = launch_failure_;
    return;
  }
  command_ = child;
  if (child > 0) return;

  if (in_the_child) in_the_child();
  const Ending failure = become(program, warden);
  std::ignore = ::write(report.number(), &failure, sizeof failure);
  ::_exit(exit_cannot_run);
}

bool Family::has_launched() {
  if (launch_) std::ignore = ::read(launch_.number(), &launch_failure_, sizeof launch_failure_);
  launch_ = {};
  return launch_failure_.error == 0;
}

void Family::wait_until(Instant time, int descriptor) const {
  std::array<pollfd, 2> sources{{{.fd = endings_.number(), .events = POLLIN, .revents = 0},
                                 {.fd = descriptor, .events = POLLIN, .revents = 0}}};
  const auto span = std::chrono::ceil<std::chrono::milliseconds>(
      std::min<Duration>(between(std::chrono::steady_clock::now(), time), std::chrono::hours{1}));
  ::poll(sources.data(), sources.size(), static_cast<int>(span.count()));
  signalfd_siginfo ending{};
  if (endings_) std::ignore = ::read(endings_.number(), &ending, sizeof ending);
}

bool Family::reap() {
  while (true) {
    int status = 0;
    const pid_t ended = ::waitpid(-1, &status, WNOHANG);
    if (ended <= 0) return ended == 0;
    if (ended != command_) continue;
    command_ = 0;
    ending_ =
        WIFSIGNALED(status) ? Ending{.signal = WTERMSIG(status)} : Ending{.status = WEXITSTATUS(status)};
    if (!has_launched()) ending_ = launch_failure_;
  }
}

void Family::disband(const std::function<Instant()>& kill_at,
                     const std::function<void(Instant)>& wait_until) {
  using std::chrono::steady_clock;
  // One that is stopped is woken to clean up, but only while there is time for that.
  if (steady_clock::now() < kill_at()) {
    signal_descendants(SIGTERM);
    signal_descendants(SIGCONT);
  }
  while (reap()) {
    const bool is_time = steady_clock::now() >= kill_at();
    if (is_time) signal_descendants(SIGKILL);
    wait_until(is_time ? after(steady_clock::now(), between_kills) : kill_at());
  }
}

}  // namespace ballast::process
