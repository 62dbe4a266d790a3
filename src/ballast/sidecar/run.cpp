#include "ballast/sidecar/run.hpp"

#include <csignal>
#include <stdexcept>

#include <fmt/format.h>

#include "ballast/net/signal.hpp"
#include "ballast/sidecar/crew.hpp"
#include "ballast/sidecar/log.hpp"

namespace ballast::sidecar {
namespace {

constexpr Duration drain_limit = std::chrono::seconds{25};

std::vector<net::Descriptor> listen_for(std::string_view purpose, const config::Address& address) {
  try {
    return net::listen_on(address.host, address.port);
  } catch (const std::system_error& error) {
    throw std::runtime_error{
        fmt::format("cannot listen on {} for {}: {}", to_string(address), purpose, error.code().message())};
  }
}

std::vector<Crew::Door> open_doors(Dependencies& dependencies) {
  std::vector<Crew::Door> doors;
  for (std::size_t index = 0; index < dependencies.size(); ++index) {
    const config::Dependency& config = dependencies[index].config();
    for (net::Descriptor& socket : listen_for(config.name, config.listen)) {
      doors.push_back({.socket = std::move(socket), .dependency = index});
    }
    log_info(fmt::format("{}: listening on {}", config.name, to_string(config.listen)));
  }
  return doors;
}

}  // namespace

void run(const config::File& file) {
  std::signal(SIGPIPE, SIG_IGN);  // whoever reads our logs may go away

  Dependencies dependencies;
  if (file.inbound) dependencies.emplace_back(*file.inbound, true);
  for (const config::Dependency& dependency : file.dependencies) dependencies.emplace_back(dependency, false);

  net::Loop loop;
  net::Callback stop{[&] { loop.stop(); }};
  const net::Signal terminated{loop, SIGTERM, stop};
  const net::Signal interrupted{loop, SIGINT, stop};

  const http::Patience patience{.head = file.head_timeout, .keep_alive = file.keep_alive};
  Crew crew{file.threads.value_or(uv_available_parallelism()), open_doors(dependencies), dependencies,
            patience, nullptr};
  loop.run();

  log_info("stopping once the calls in flight have finished; a second signal stops at once");
  net::Timer limit{loop, stop};
  limit.set(after(loop.now(), drain_limit));
  crew.drain([&] { loop.post([&] { loop.stop(); }); });
  loop.run();
}

}  // namespace ballast::sidecar
