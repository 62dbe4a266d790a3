#pragma once

#include <deque>
#include <functional>
#include <thread>

#include "ballast/http/server.hpp"
#include "ballast/sidecar/once/orphans.hpp"
#include "ballast/sidecar/proxy/proxy.hpp"
#include "ballast/sidecar/queue/deliverer.hpp"

namespace ballast::sidecar {

/// A thread that serves its share of the connections to every dependency.
class Worker : Pinned {
 public:
  /// Starts the thread. `journal` may be null.
  Worker(Dependencies& dependencies, const http::Patience& patience, Journal* journal);
  /// Cuts off what is left, and joins the thread.
  ~Worker();

  [[nodiscard]] net::Loop& loop() { return loop_; }

  // These must be called on the worker's own thread.

  /// `dependency` is an index into the dependencies.
  void adopt(net::Descriptor connection, std::size_t dependency) {
    server_->adopt(std::move(connection), proxies_[dependency]);
  }
  /// Starts to empty the queues. One worker is enough.
  void deliver();
  void drain(std::function<void()> on_empty);

 private:
  net::Loop loop_;
  std::deque<Proxy> proxies_;
  Orphans orphans_{loop_};
  std::deque<Deliverer> deliverers_;
  std::optional<http::Server> server_;
  std::jthread thread_;
};

}  // namespace ballast::sidecar
