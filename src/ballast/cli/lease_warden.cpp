#include "ballast/cli/lease_warden.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <thread>

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "ballast/cli/lease_watch.hpp"
#include "ballast/process/descendants.hpp"

namespace ballast::cli {
namespace {

/// One that was ignored at the start, as under `nohup`, stays so.
sigset_t signals_to_pass_on() {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) {
    struct sigaction action{};
    ::sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) ::sigaddset(&signals, number);
  }
  return signals;
}

int or_throw(int result) {
  if (result < 0) throw std::system_error{errno, std::generic_category(), "cannot start a process"};
  return result;
}

}  // namespace

Warden::Warden(std::vector<std::string> command) : inherited_{process::descendants()} {
  process::require_proc();
  const sigset_t passed_on = signals_to_pass_on();
  process::Program program{.words = std::move(command)};
  ::pthread_sigmask(SIG_BLOCK, &passed_on, &program.blocked_signals);
  signals_ = net::Descriptor{or_throw(::signalfd(-1, &passed_on, SFD_CLOEXEC))};
  std::ignore = std::signal(SIGCHLD, SIG_DFL);  // were it ignored, exit statuses would be lost
  or_throw(::prctl(PR_SET_CHILD_SUBREAPER, 1));

  std::array<int, 2> ends{};
  or_throw(::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()));
  socket_ = net::Descriptor{ends[0]};
  const net::Descriptor other_end{ends[1]};
  process_ = or_throw(::fork());
  if (process_ != 0) return;
  socket_ = {};
  be_the_warden(program, other_end.number());
}

Verdict Warden::wait() const {
  std::array<pollfd, 2> sources{{{.fd = socket_.number(), .events = POLLIN, .revents = 0},
                                 {.fd = signals_.number(), .events = POLLIN, .revents = 0}}};
  while (::poll(sources.data(), sources.size(), -1) < 0 || sources[0].revents == 0) {
    signalfd_siginfo caught{};
    if (sources[1].revents == 0 || ::read(signals_.number(), &caught, sizeof caught) < 0) continue;
    const auto number = static_cast<int>(caught.ssi_signo);
    send(CaughtSignal{.number = number, .from_keyboard = caught.ssi_code == SI_KERNEL && number != SIGHUP});
  }
  ::waitpid(process_, nullptr, 0);
  Verdict verdict;
  // If the warden left orders unread, an error about those comes first.
  for (int tries = 0; tries < 2; ++tries) {
    if (::recv(socket_.number(), &verdict, sizeof verdict, MSG_DONTWAIT) == sizeof verdict) return verdict;
  }
  kill_orphans();
  return {.kind = Verdict::Kind::warden_died};
}

void Warden::send(const WardenOrder& order) const {
  static_assert(std::is_trivially_copyable_v<WardenOrder>);
  ::send(socket_.number(), &order, sizeof order, MSG_DONTWAIT | MSG_NOSIGNAL);
}

void Warden::kill_orphans() const {
  while (process::signal_descendants(SIGKILL, inherited_) > 0) {
    std::this_thread::sleep_for(process::between_kills);
    while (::waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  }
}

}  // namespace ballast::cli
