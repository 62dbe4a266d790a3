#include "ballast/sidecar/crew.hpp"

#include <algorithm>
#include <climits>
#include <future>

#include <sys/resource.h>

#include "ballast/sidecar/log.hpp"

namespace ballast::sidecar {
namespace {

/// The last eighth of the descriptors is kept from new clients, so that those already connected can still
/// reach their endpoints, and the operator the admin port.
int reserve_descriptors() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const auto all = static_cast<int>(std::min<rlim_t>(limit.rlim_cur, INT_MAX));
  return all - (all / 8);
}

}  // namespace

Crew::Crew(unsigned threads, std::vector<Door> doors, Dependencies& dependencies,
           const http::Patience& patience, Journal* journal)
    : first_reserved_descriptor_{reserve_descriptors()} {
  for (unsigned i = 0; i < threads; ++i) workers_.emplace_back(dependencies, patience, journal);
  net::Loop& loop = workers_.front().loop();
  loop.post([this, &loop, opened = std::move(doors)]() mutable {
    workers_.front().deliver();
    for (Door& door : opened) {
      listeners_.emplace_back(
          loop, std::move(door.socket),
          [this, index = door.dependency](net::Descriptor client) { deal(std::move(client), index); });
    }
  });
}

Crew::~Crew() {
  std::packaged_task<void()> close_doors{[this] { listeners_.clear(); }};
  const std::future<void> closed = close_doors.get_future();
  workers_.front().loop().post(std::move(close_doors));
  closed.wait();
  workers_.clear();
}

void Crew::deal(net::Descriptor connection, std::size_t dependency) {
  // The kernel hands out the lowest free number, so a high one means that all below it are in use.
  if (connection.number() >= first_reserved_descriptor_) return note_shedding();
  Worker& worker = workers_[next_++ % workers_.size()];
  if (&worker == &workers_.front()) return worker.adopt(std::move(connection), dependency);
  worker.loop().post([&worker, client = std::move(connection), dependency]() mutable {
    worker.adopt(std::move(client), dependency);
  });
}

void Crew::note_shedding() {
  const Instant now = workers_.front().loop().now();
  if (now < next_warning_) return;
  next_warning_ = after(now, std::chrono::seconds{10});
  log_warning("descriptors are running out, so new connections are closed; raise the limit (ulimit -n)");
}

void Crew::drain(std::function<void()> on_drained) {
  draining_ = workers_.size();
  const std::function<void()> on_empty = [this, done = std::move(on_drained)] {
    if (--draining_ == 0) done();
  };
  workers_.front().loop().post([this, on_empty] {
    for (net::Listener& listener : listeners_) listener.accept_waiting();
    listeners_.clear();
    for (Worker& worker : workers_) worker.loop().post([&worker, on_empty] { worker.drain(on_empty); });
  });
}

}  // namespace ballast::sidecar
