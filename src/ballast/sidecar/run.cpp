#include "ballast/sidecar/run.hpp"

#include <csignal>
#include <cstdlib>
#include <memory>
#include <stdexcept>

#include <fmt/format.h>
#include <sys/resource.h>

#include "ballast/net/signal.hpp"
#include "ballast/sidecar/access_log.hpp"
#include "ballast/sidecar/admin/port.hpp"
#include "ballast/sidecar/crew.hpp"
#include "ballast/sidecar/log.hpp"
#include "ballast/sidecar/once/durables.hpp"
#include "ballast/sidecar/seed.hpp"

namespace ballast::sidecar {
namespace {

constexpr Duration drain_limit = std::chrono::seconds{25};
constexpr unsigned exit_limit_seconds = 3;

std::vector<net::Descriptor> listen_for(std::string_view purpose, const config::Address& address) {
  try {
    std::vector<net::Descriptor> sockets = net::listen_on(address.host, address.port);
    log_info(fmt::format("{}: listening on {}", purpose, to_string(address)));
    return sockets;
  } catch (const std::system_error& error) {
    throw std::runtime_error{
        fmt::format("cannot listen on {} for {}: {}", to_string(address), purpose, error.code().message())};
  }
}

/// The usual limit of 1,024 would not even hold the listeners of a large file.
void allow_all_descriptors() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

std::vector<Crew::Door> open_doors(Dependencies& dependencies) {
  std::vector<Crew::Door> doors;
  for (std::size_t index = 0; index < dependencies.size(); ++index) {
    const config::Dependency& config = dependencies[index].config();
    for (net::Descriptor& socket : listen_for(config.name, config.listen)) {
      doors.push_back({.socket = std::move(socket), .dependency = index});
    }
  }
  return doors;
}

std::vector<net::Descriptor> open_probe(const config::File& file) {
  if (!file.probe) return {};
  return listen_for("probe", *file.probe);
}

/// Several sidecars on one host must be able to start without each naming an admin port.
std::vector<net::Descriptor> open_admin(const config::File& file) {
  if (!file.admin) return {};
  try {
    return listen_for("admin", *file.admin);
  } catch (const std::runtime_error& error) {
    if (file.admin_named) throw;
    log_warning(fmt::format("{}; going on without it. Set `admin` to a free address", error.what()));
    return {};
  }
}

admin::Guard guard_for(std::span<const net::Descriptor> sockets, const config::File& file) {
  if (sockets.empty()) return {{}, {}, {}};
  admin::Guard guard{sockets, file.admin->host, admin::token_from_environment()};
  if (guard.refuses_all_changes()) {
    log_warning(fmt::format("admin: other hosts can reach it and {} is not set, so it takes no orders",
                            admin::token_variable));
  }
  return guard;
}

/// What is left is to flush the logs and the store, and one that has stopped must not keep the process alive.
void limit_exit() {
  std::signal(SIGALRM, [](int /*number*/) { std::_Exit(EXIT_SUCCESS); });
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

void run(const config::File& file) {
  // Whoever reads our logs may go away, and a file may reach its size limit.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  allow_all_descriptors();
  mask_stop_signals(SIG_BLOCK);

  net::Loop loop;
  net::Callback stop{[&] { loop.stop(); }};
  net::Callback decline{[] { log_warning("reloading is not supported; restart to apply a changed file"); }};
  const net::Signal terminated{loop, SIGTERM, stop};
  const net::Signal interrupted{loop, SIGINT, stop};
  const net::Signal hung_up{loop, SIGHUP, decline};

  std::optional<Tickets> tickets;
  if (file.inbound && !file.dependencies.empty()) tickets.emplace(fresh_seed());
  Tickets* const shared = tickets ? &*tickets : nullptr;
  const auto durables = file.store ? std::make_unique<Durables>(file) : nullptr;
  Dependencies dependencies;
  if (file.inbound) dependencies.emplace_back(file, *file.inbound, shared, durables.get());
  for (const config::Dependency& dependency : file.dependencies)
    dependencies.emplace_back(file, dependency, shared, durables.get());

  const auto access_log = file.access_log ? std::make_unique<AccessLog>(*file.access_log) : nullptr;
  admin::Switchboard switchboard{loop, dependencies};
  admin::Overview overview{.file = file,
                           .dependencies = dependencies,
                           .switchboard = switchboard,
                           .access_log = access_log.get(),
                           .durables = durables.get(),
                           .threads = file.threads.value_or(uv_available_parallelism()),
                           .started = loop.now()};

  // Every socket is bound before any is served, so whoever sees /ready can call. The admin port comes last,
  // because its default yields to any address that the file names.
  const http::Patience patience{.head = file.head_timeout, .keep_alive = file.keep_alive};
  std::vector<Crew::Door> doors = open_doors(dependencies);
  admin::Port probe{loop, open_probe(file), patience, overview};
  std::vector<net::Descriptor> admin_sockets = open_admin(file);
  admin::Guard guard = guard_for(admin_sockets, file);
  admin::Port admin{loop, std::move(admin_sockets), patience, overview, std::move(guard)};
  Crew crew{overview.threads, std::move(doors), dependencies, patience, access_log.get()};
  mask_stop_signals(SIG_UNBLOCK);
  loop.run();

  overview.stopping = true;
  log_info("stopping once the calls in flight have finished; a second signal stops at once");
  net::Timer limit{loop, stop};
  limit.set(after(loop.now(), drain_limit));
  crew.drain([&] { loop.post([&] { loop.stop(); }); });
  loop.run();
  mask_stop_signals(SIG_BLOCK);
  limit_exit();
}

}  // namespace ballast::sidecar
