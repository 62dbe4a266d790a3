#include "ballast/sidecar/run.hpp"

#include <csignal>
#include <cstdlib>
#include <optional>
#include <utility>

#include <sys/resource.h>

#include "ballast/net/signal.hpp"
#include "ballast/sidecar/sidecar.hpp"

namespace ballast::sidecar {
namespace {

constexpr unsigned exit_limit_seconds = 3;

/// The usual limit of 1,024 would not even hold the listeners of a large file. Returns the limit as it was.
rlim_t allow_all_descriptors() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlim_t before = std::exchange(limit.rlim_cur, limit.rlim_max);
  ::setrlimit(RLIMIT_NOFILE, &limit);
  return before;
}

/// What is left is to flush the logs and the store, and one that has stopped must not keep the process alive.
void limit_exit(int status) {
  static volatile std::sig_atomic_t exit_status = 0;
  exit_status = status;
  std::signal(SIGALRM, [](int /*number*/) { std::_Exit(exit_status); });
  ::alarm(exit_limit_seconds);
}

/// Closing a signal's handle brings back its default action, which would kill us on the way out. So only the
/// main thread takes these, and only while it runs its loop.
void mask_stop_signals(int how) {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) ::sigaddset(&signals, number);
  ::pthread_sigmask(how, &signals, nullptr);
}

}  // namespace

int run(const std::string& path, config::File file) {
  // Whoever reads our logs may go away, and a file may reach its size limit.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const rlim_t usual_descriptors = allow_all_descriptors();
  mask_stop_signals(SIG_BLOCK);

  net::Loop loop;
  // PID 1 is handed orphans even if it has no children of its own.
  std::optional<process::Reaper> reaper;
  if (::getpid() == 1 && !file.supervise) reaper.emplace(loop);
  Sidecar sidecar{loop, path, std::move(file), usual_descriptors};
  // Whoever presses Ctrl-C has no load balancer to wait for.
  net::Callback terminate{[&] { sidecar.stop(true); }};
  net::Callback interrupt{[&] { sidecar.stop(false); }};
  net::Callback reload{[&] { sidecar.reload(); }};
  const net::Signal terminated{loop, SIGTERM, terminate};
  const net::Signal interrupted{loop, SIGINT, interrupt};
  const net::Signal hung_up{loop, SIGHUP, reload};
  mask_stop_signals(SIG_UNBLOCK);
  loop.run();
  mask_stop_signals(SIG_BLOCK);
  const int status = sidecar.has_failed() ? EXIT_FAILURE : EXIT_SUCCESS;
  limit_exit(status);
  return status;
}

}  // namespace ballast::sidecar
