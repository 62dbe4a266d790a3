#include "ballast/cli/lease_watch.hpp"

#include <cerrno>
#include <optional>
#include <system_error>

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "ballast/cli/lease_orders.hpp"
#include "ballast/config/text.hpp"
#include "ballast/process/family.hpp"

namespace ballast::cli {
namespace {

class Watch {
 public:
  Watch(const process::Program& program, int socket) : program_{program}, socket_{socket} {}

  Verdict run() {
    while (!verdict_) {
      take_orders_until(allowance_.until);
      if (now() >= allowance_.until) decide({.kind = Verdict::Kind::cut_short});
      if (!verdict_ && family_.command() == 0 && allowance_.token != 0) start();
      family_.reap();
      if (family_.ending()) conclude(*family_.ending());
    }
    // Also what a command that has ended left behind: that would outlive the lease.
    const Instant began = now();
    family_.disband([&] { return after(std::min(began, allowance_.until), allowance_.grace); },
                    [this](Instant time) { take_orders_until(time); });
    return *verdict_;
  }

 private:
  static Instant now() { return std::chrono::steady_clock::now(); }

  void decide(Verdict verdict) { verdict_ = verdict_.value_or(verdict); }

  /// Or until a child ends or an order has come.
  void take_orders_until(Instant time) {
    family_.wait_until(time, socket_);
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
    const pid_t command = family_.command();
    if (command == 0) return decide({.status = process::exit_by_signal + caught.number});
    if (!caught.from_keyboard || ::getpgid(command) != first_group_) ::kill(command, caught.number);
  }

  void start() {
    process::Program program = program_;
    program.variables.push_back("BALLAST_FENCING_TOKEN=" + std::to_string(allowance_.token));
    family_.start(std::move(program));
    // The command keeps the terminal. What stops or kills its process group must not reach the warden.
    if (family_.command() != 0) ::setsid();
  }

  void conclude(const process::Ending& ending) {
    if (ending.error != 0) {
      complain(fmt::format("cannot run {}: {}", config::shown(program_.words.front()),
                           std::generic_category().message(ending.error)));
    }
    decide({.status = ending.shell_status()});
  }

  const process::Program& program_;
  const pid_t first_group_ = ::getpgrp();
  /// Negative once the other end has closed.
  int socket_;
  process::Family family_;
  Allowance allowance_{.until = never};
  std::optional<Verdict> verdict_;
};

}  // namespace

void be_the_warden(const process::Program& program, int socket) noexcept {
  ::prctl(PR_SET_NAME, "lease-warden");  // so that killing each `ballast` by name spares it
  const Verdict verdict = Watch{program, socket}.run();
  ::send(socket, &verdict, sizeof verdict, MSG_NOSIGNAL);
  ::_exit(exit_fine);
}

}  // namespace ballast::cli
