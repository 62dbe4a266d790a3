#pragma once

#include <functional>
#include <list>
#include <map>
#include <thread>

#include "ballast/http/server.hpp"
#include "ballast/sidecar/entrance.hpp"
#include "ballast/sidecar/once/orphans.hpp"

namespace ballast::sidecar {

/// A thread that serves its share of the connections to every door.
class Worker final : net::Watcher, Pinned {
 public:
  /// Starts the thread. `journal` may be null.
  Worker(const http::Patience& patience, Journal* journal, bool delivers);
  /// Cuts off what is left, and joins the thread.
  ~Worker();

  [[nodiscard]] net::Loop& loop() { return loop_; }

  // These must be called on the worker's own thread.

  /// New requests go to this generation. The connections of doors that it lacks close after their requests.
  void apply(std::shared_ptr<const Generation> generation);
  void adopt(net::Descriptor connection, std::string_view door);
  /// Calls `on_closed` once the connections of these doors have closed, and no keyed request runs on.
  void close(const std::vector<std::string>& doors, std::function<void()> on_closed);
  /// The same for all doors, and for the deliveries from queues.
  void drain(std::function<void()> on_empty);

 private:
  using Entrances = std::map<std::string, std::unique_ptr<Entrance>, std::less<>>;

  void retire(Entrances::iterator entrance);
  void wake() override;

  net::Loop loop_;
  Orphans orphans_{loop_};
  const Workplace workplace_;
  const bool delivers_;
  std::list<Shift> shifts_;  // the current one last
  Entrances entrances_;
  std::list<std::unique_ptr<Entrance>> retiring_;
  std::optional<http::Server> server_;
  std::function<void()> on_closed_;
  std::function<void()> on_empty_;
  net::Timer timer_;
  std::jthread thread_;
};

}  // namespace ballast::sidecar
