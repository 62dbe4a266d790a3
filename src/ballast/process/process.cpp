#include "ballast/process/process.hpp"

#include <array>
#include <cerrno>
#include <utility>

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>

namespace ballast::process {
namespace {

/// How long a warden may overrun the grace before it is taken for stuck.
constexpr Duration warden_patience = std::chrono::seconds{2};

/// A copy whose number the warden's own descriptors cannot overwrite.
net::Descriptor out_of_the_way(const net::Descriptor& descriptor) {
  return net::Descriptor{::fcntl(descriptor.number(), F_DUPFD_CLOEXEC, warden_charge + 1)};
}

/// This very program, even if its file has been replaced, in a session of its own and deaf to signals.
int spawn_self(pid_t& warden, int socket, int charge, std::vector<std::string>& environment) {
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, socket, warden_socket);
  ::posix_spawn_file_actions_adddup2(&files, charge, warden_charge);
  ::posix_spawn_file_actions_addclosefrom_np(&files, warden_charge + 1);
  ::posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

  sigset_t all;
  ::sigfillset(&all);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &all);
  ::posix_spawnattr_setsigdefault(&attributes, &all);
  ::posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> words{std::string{warden_name}};
  const int error = ::posix_spawn(&warden, "/proc/self/exe", &files, &attributes, as_arguments(words).data(),
                                  as_arguments(environment).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  return error;
}

}  // namespace

Process::Process(Nursery& nursery, const Charge& charge, net::Watcher& watcher)
    : nursery_{nursery}, watcher_{watcher}, grace_{charge.terms.grace} {
  if (const int error = spawn_warden(charge); error != 0) {
    warden_ = 0;
    ending_ = {.error = error};
    has_limit_ = true;
    limit_.set(nursery_.loop.now());
    return;
  }
  nursery_.reaper.watch(warden_, &on_warden_end_);
  poll_.emplace(nursery_.loop, socket_.number(), on_report_).watch(UV_READABLE);
}

Process::~Process() {
  if (warden_ == 0) return;
  send({.kind = Order::Kind::kill});
  nursery_.reaper.watch(warden_, nullptr);
}

int Process::spawn_warden(const Charge& charge) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) return errno;
  socket_ = net::Descriptor{ends[0]};
  const net::Descriptor other_end = out_of_the_way(net::Descriptor{ends[1]});
  if (!other_end) return EMFILE;

  const net::Descriptor made{::memfd_create("charge", MFD_CLOEXEC)};
  if (!made) return errno;
  const net::Descriptor file = out_of_the_way(made);
  if (!file) return EMFILE;
  const std::string bytes = encoded(charge);
  if (::write(file.number(), bytes.data(), bytes.size()) != std::ssize(bytes)) return ENOMEM;
  return spawn_self(warden_, other_end.number(), file.number(), nursery_.environment);
}

void Process::stop() {
  send({.kind = Order::Kind::stop});
  set_limit();
}

void Process::send(const Order& order) const {
  ::send(socket_.number(), &order, sizeof order, MSG_DONTWAIT | MSG_NOSIGNAL);
}

void Process::read_reports() {
  while (poll_) {
    Report report;
    const ssize_t size = ::recv(socket_.number(), &report, sizeof report, MSG_DONTWAIT);
    if (size < 0 && errno == EAGAIN) return;
    // If the warden left an order unread, the error about that comes before its last reports.
    if (size < 0 && errno == ECONNRESET) continue;
    if (size != sizeof report) return poll_.reset();
    if (report.kind == Report::Kind::launched) {
      command_ = report.command;
    } else {
      ending_ = report.ending;
      set_limit();
    }
  }
}

void Process::set_limit() {
  if (!std::exchange(has_limit_, true))
    limit_.set(after(after(nursery_.loop.now(), grace_), warden_patience));
}

void Process::enforce_limit() {
  if (warden_ == 0) return conclude();
  nursery_.reaper.kill(warden_);
}

void Process::conclude() {
  read_reports();
  limit_.set(never);
  // A warden that dies takes the command with it.
  if (!ending_) ending_ = {.signal = SIGKILL};
  gone_ = true;
  watcher_.wake();
}

}  // namespace ballast::process
