#include "ballast/sidecar/crew.hpp"

#include <algorithm>
#include <atomic>
#include <climits>
#include <future>
#include <ranges>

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

Crew::Crew(unsigned threads, const http::Patience& patience, Journal* journal)
    : first_reserved_descriptor_{reserve_descriptors()} {
  for (unsigned i = 0; i < threads; ++i) workers_.emplace_back(patience, journal, i == 0);
}

Crew::~Crew() {
  std::packaged_task<void()> close_doors{[this] { listeners_.clear(); }};
  const std::future<void> closed = close_doors.get_future();
  workers_.front().loop().post(std::move(close_doors));
  closed.wait();
  workers_.clear();
}

// The first worker passes each order on, so that the others get it in its place among their connections.

void Crew::apply(const std::shared_ptr<const Generation>& generation, std::map<std::string, Sockets> opened) {
  net::Loop& loop = workers_.front().loop();
  loop.post([this, &loop, generation, doors = std::move(opened)]() mutable {
    close_listeners([&](const std::string& door) { return !generation->plan->doors.contains(door); });
    tell_all([generation](Worker& worker) { worker.apply(generation); });
    for (auto& [door, sockets] : doors) {
      for (net::Descriptor& socket : sockets) {
        listeners_[door].emplace_back(
            loop, std::move(socket),
            [this, address = door](net::Descriptor client) { deal(std::move(client), address); });
      }
    }
  });
}

void Crew::close(std::vector<std::string> doors, std::function<void()> on_closed) {
  workers_.front().loop().post(
      [this, closing = std::move(doors), done = once_all_have(std::move(on_closed))] {
        close_listeners([&](const std::string& door) { return std::ranges::count(closing, door) > 0; });
        tell_all([closing, done](Worker& worker) { worker.close(closing, done); });
      });
}

void Crew::drain(std::function<void()> on_drained) {
  workers_.front().loop().post([this, done = once_all_have(std::move(on_drained))] {
    close_listeners([](const std::string& /*door*/) { return true; });
    tell_all([done](Worker& worker) { worker.drain(done); });
  });
}

std::function<void()> Crew::once_all_have(std::function<void()> done) const {
  return [left = std::make_shared<std::atomic<std::size_t>>(workers_.size()), last = std::move(done)] {
    if (--*left == 0) last();
  };
}

void Crew::tell_all(const std::function<void(Worker&)>& order) {
  for (Worker& worker : workers_ | std::views::drop(1))
    worker.loop().post([&worker, order] { order(worker); });
  order(workers_.front());
}

void Crew::close_listeners(const std::function<bool(const std::string&)>& chosen) {
  for (auto& [door, listeners] : listeners_) {
    if (chosen(door)) std::ranges::for_each(listeners, &net::Listener::accept_waiting);
  }
  std::erase_if(listeners_, [&](const auto& open) { return chosen(open.first); });
}

void Crew::deal(net::Descriptor connection, const std::string& door) {
  // The kernel hands out the lowest free number, so a high one means that all below it are in use.
  if (connection.number() >= first_reserved_descriptor_) return note_shedding();
  Worker& worker = workers_[next_++ % workers_.size()];
  if (&worker == &workers_.front()) return worker.adopt(std::move(connection), door);
  worker.loop().post(
      [&worker, client = std::move(connection), door]() mutable { worker.adopt(std::move(client), door); });
}

void Crew::note_shedding() {
  const Instant now = workers_.front().loop().now();
  if (now < next_warning_) return;
  next_warning_ = after(now, std::chrono::seconds{10});
  log_warning("descriptors are running out, so new connections are closed; raise the limit (ulimit -n)");
}

}  // namespace ballast::sidecar
