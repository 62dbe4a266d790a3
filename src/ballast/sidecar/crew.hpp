#pragma once

#include <deque>
#include <functional>
#include <list>
#include <map>
#include <vector>

#include "ballast/net/listener.hpp"
#include "ballast/sidecar/setup/sockets.hpp"
#include "ballast/sidecar/worker.hpp"

namespace ballast::sidecar {

/// The workers. The first also accepts connections, and deals them out in turn: a service keeps few, and
/// the kernel's hashing would leave some cores with none.
class Crew : Pinned {
 public:
  Crew(unsigned threads, const http::Patience& patience, Journal* journal);
  ~Crew();

  /// `opened` has the sockets of the doors that are new, by address. Doors that are gone are closed.
  void apply(const std::shared_ptr<const Generation>& generation, std::map<std::string, Sockets> opened);

  // Each stops accepting at some doors, does what a worker's function of that name does, and then calls back
  // on some worker.
  void close(std::vector<std::string> doors, std::function<void()> on_closed);
  void drain(std::function<void()> on_drained);

 private:
  using Listeners = std::map<std::string, std::list<net::Listener>>;

  /// What calls `done` when each worker has called it.
  [[nodiscard]] std::function<void()> once_all_have(std::function<void()> done) const;

  // These run on the first worker.
  void tell_all(const std::function<void(Worker&)>& order);
  void close_listeners(const std::function<bool(const std::string&)>& chosen);
  void deal(net::Descriptor connection, const std::string& door);
  void note_shedding();

  std::deque<Worker> workers_;
  Listeners listeners_;
  std::size_t next_ = 0;
  int first_reserved_descriptor_;
  Instant next_warning_ = Instant::min();
};

}  // namespace ballast::sidecar
