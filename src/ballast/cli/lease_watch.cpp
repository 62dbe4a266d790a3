#include "ballast/cli/lease_watch.hpp"

#include <array>
#include <cerrno>
#include <cstdlib>
#include <optional>
#include <system_error>

#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "ballast/cli/lease_descendants.hpp"
#include "ballast/cli/lease_orders.hpp"
#include "ballast/config/text.hpp"
#include "ballast/net/descriptor.hpp"

namespace ballast::cli {
namespace {

// The statuses that a shell gives.
constexpr int exit_cannot_run = 126;
constexpr int exit_not_found = 127;
constexpr int exit_by_signal = 128;

int failure_to_run(const Program& program) {
  const int error = errno;
  complain(fmt::format("cannot run {}: {}", config::shown(program.words.front()),
                       std::generic_category().message(error)));
  return error == ENOENT ? exit_not_found : exit_cannot_run;
}

[[noreturn]] void become(Program program, std::int64_t token, pid_t warden) {
  // The warden may have died before the request took effect.
  if (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != warden) ::_exit(exit_failure);
  ::pthread_sigmask(SIG_SETMASK, &program.blocked_signals, nullptr);
  ::setenv("BALLAST_FENCING_TOKEN", std::to_string(token).c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
  std::vector<char*> arguments(program.words.size() + 1);
  std::ranges::transform(program.words, arguments.begin(), [](std::string& word) { return word.data(); });
  ::execvp(arguments.front(), arguments.data());
  ::_exit(failure_to_run(program));
}

class Watch {
 public:
  Watch(const Program& program, int socket) : program_{program}, socket_{socket} {
    sigset_t child_ended;
    ::sigemptyset(&child_ended);
    ::sigaddset(&child_ended, SIGCHLD);
    ::pthread_sigmask(SIG_BLOCK, &child_ended, nullptr);
    endings_ = net::Descriptor{::signalfd(-1, &child_ended, SFD_CLOEXEC | SFD_NONBLOCK)};
    if (!endings_ || ::prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) verdict_ = {.status = failure_to_run(program_)};
  }

  Verdict run() {
    while (!verdict_) {
      wait_until(allowance_.until);
      take_orders();
      if (now() >= allowance_.until) decide({.kind = Verdict::Kind::cut_short});
      if (!verdict_ && command_ == 0 && allowance_.token != 0) start();
      reap();
    }
    // Also what a command that has ended left behind: that would outlive the lease.
    if (reap()) stop_descendants();
    return *verdict_;
  }

 private:
  static Instant now() { return std::chrono::steady_clock::now(); }

  void decide(Verdict verdict) { verdict_ = verdict_.value_or(verdict); }

  /// Or until a child ends or an order comes.
  void wait_until(Instant time) const {
    std::array<pollfd, 2> sources{{{.fd = endings_.number(), .events = POLLIN, .revents = 0},
                                   {.fd = socket_, .events = POLLIN, .revents = 0}}};
    const auto span = std::chrono::ceil<std::chrono::milliseconds>(
        std::min<Duration>(between(now(), time), std::chrono::hours{1}));
    ::poll(sources.data(), sources.size(), static_cast<int>(span.count()));
    signalfd_siginfo ending{};
    std::ignore = ::read(endings_.number(), &ending, sizeof ending);
  }

  void take_orders() {
    while (socket_ >= 0) {
      WardenOrder order;
      const ssize_t size = ::recv(socket_, &order, sizeof order, MSG_DONTWAIT);
      if (size < 0 && errno == EAGAIN) return;
      if (size == sizeof order) {
        std::visit([this](const auto& each) { obey(each); }, order);
      } else {  // nobody is left to renew the lease
        socket_ = -1;
        decide({.kind = Verdict::Kind::cut_short});
      }
    }
  }

  void obey(const Allowance& allowance) { allowance_ = allowance; }
  void obey(Dismissal /*dismissal*/) { decide({.kind = Verdict::Kind::dismissed}); }
  void obey(CaughtSignal caught) {
    if (command_ == 0) return decide({.status = exit_by_signal + caught.number});
    if (!caught.from_keyboard || ::getpgid(command_) != first_group_) ::kill(command_, caught.number);
  }

  void start() {
    const pid_t warden = ::getpid();
    const pid_t child = ::fork();
    if (child == 0) become(program_, allowance_.token, warden);
    if (child < 0) return decide({.status = failure_to_run(program_)});
    command_ = child;
    // The command keeps the terminal. What stops or kills its process group must not reach the warden.
    ::setsid();
  }

  /// Returns whether any descendant is left.
  bool reap() {
    while (true) {
      int status = 0;
      const pid_t ended = ::waitpid(-1, &status, WNOHANG);
      if (ended <= 0) return ended == 0;
      if (ended != command_) continue;
      command_ = 0;
      decide({.status = WIFSIGNALED(status) ? exit_by_signal + WTERMSIG(status) : WEXITSTATUS(status)});
    }
  }

  void stop_descendants() {
    const Instant began = now();
    const auto kill_at = [&] { return after(std::min(began, allowance_.until), allowance_.grace); };
    // One that is stopped is woken to clean up, but only while the lease still covers that.
    if (began < kill_at()) {
      signal_descendants(SIGTERM);
      signal_descendants(SIGCONT);
    }
    while (reap()) {
      const bool is_time = now() >= kill_at();
      if (is_time) signal_descendants(SIGKILL);
      wait_until(is_time ? after(now(), between_kills) : kill_at());
      take_orders();
    }
  }

  const Program& program_;
  const pid_t first_group_ = ::getpgrp();
  /// Negative once the other end has closed.
  int socket_;
  net::Descriptor endings_;
  Allowance allowance_{.until = never};
  /// Zero unless it runs.
  pid_t command_ = 0;
  std::optional<Verdict> verdict_;
};

}  // namespace

void be_the_warden(const Program& program, int socket) noexcept {
  ::prctl(PR_SET_NAME, "lease-warden");  // so that killing each `ballast` by name spares it
  const Verdict verdict = Watch{program, socket}.run();
  ::send(socket, &verdict, sizeof verdict, MSG_NOSIGNAL);
  ::_exit(exit_fine);
}

}  // namespace ballast::cli
