#include "ballast/process/warden.hpp"

#include <array>
#include <cerrno>
#include <cstdlib>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "ballast/process/family.hpp"
#include "ballast/process/warden_orders.hpp"

namespace ballast::process {
namespace {

std::optional<Charge> read_charge() {
  const net::Descriptor file{warden_charge};
  std::string bytes;
  std::array<char, 4096> piece{};
  for (ssize_t size = 0; (size = ::pread(file.number(), piece.data(), piece.size(), std::ssize(bytes))) > 0;)
    bytes.append(piece.data(), static_cast<std::size_t>(size));
  return decoded(bytes);
}

class Warden {
 public:
  explicit Warden(const Charge::Terms& terms) : terms_{terms} {}

  void keep(Program program) {
    family_.start(std::move(program), [this] { prepare_child(); });
    if (family_.has_launched()) send({.kind = Report::Kind::launched, .command = family_.command()});
    while (family_.reap(), !family_.ending() && now() < kill_at_) take_orders_until(kill_at_);

    Ending ending = family_.ending().value_or(Ending{.signal = SIGKILL});
    ending.left_descendants = family_.ending() && family_.reap();
    send({.kind = Report::Kind::ended, .ending = ending});
    kill_at_ = std::min(kill_at_, after(now(), terms_.grace));
    family_.disband([this] { return kill_at_; }, [this](Instant time) { take_orders_until(time); });
  }

 private:
  static Instant now() { return std::chrono::steady_clock::now(); }

  void prepare_child() const {
    ::setpgid(0, 0);  // so that a command that signals its own group spares the warden
    if (terms_.discards_output) {
      const int nowhere = ::open("/dev/null", O_WRONLY | O_CLOEXEC);
      for (const int output : {STDOUT_FILENO, STDERR_FILENO}) ::dup2(nowhere, output);
    }
    if (rlimit limit{}; terms_.most_descriptors > 0 && ::getrlimit(RLIMIT_NOFILE, &limit) == 0) {
      limit.rlim_cur = terms_.most_descriptors;
      ::setrlimit(RLIMIT_NOFILE, &limit);
    }
  }

  void send(const Report& report) const {
    ::send(socket_, &report, sizeof report, MSG_DONTWAIT | MSG_NOSIGNAL);
  }

  void take_orders_until(Instant time) {
    family_.wait_until(time, socket_);
    while (socket_ >= 0) {
      Order order{.kind = Order::Kind::stop};
      const ssize_t size = ::recv(socket_, &order, sizeof order, MSG_DONTWAIT);
      if (size < 0 && errno == EAGAIN) return;
      // If a report was left unread, the error about that comes before the last orders.
      if (size < 0 && errno == ECONNRESET) continue;
      if (size <= 0) socket_ = -1;
      obey(order);
    }
  }

  void obey(const Order& order) {
    if (order.kind == Order::Kind::signal) signal_command(order.signal);
    if (order.kind == Order::Kind::kill) kill_at_ = now();
    if (order.kind != Order::Kind::stop || kill_at_ != never) return;
    kill_at_ = after(now(), terms_.grace);
    signal_command(terms_.stop_signal);
    signal_command(SIGCONT);
  }

  /// Only the command, which may have its own way to wind up its workers.
  void signal_command(int number) const {
    if (family_.command() != 0) ::kill(family_.command(), number);
  }

  const Charge::Terms terms_;
  /// Negative once the other end has closed.
  int socket_ = warden_socket;
  Family family_;
  Instant kill_at_ = never;
};

}  // namespace

void serve_if_warden(std::string_view name) {
  if (name != warden_name) return;
  ::prctl(PR_SET_NAME, std::string{warden_name}.c_str());
  ::fcntl(warden_socket, F_SETFD, FD_CLOEXEC);
  std::optional<Charge> charge = read_charge();
  if (charge) Warden{charge->terms}.keep(std::move(charge->program));
  ::_exit(charge ? EXIT_SUCCESS : EXIT_FAILURE);
}

}  // namespace ballast::process
