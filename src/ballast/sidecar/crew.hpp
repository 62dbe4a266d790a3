#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <vector>

#include "ballast/net/listener.hpp"
#include "ballast/sidecar/worker.hpp"

namespace ballast::sidecar {

/// The workers. The first also accepts connections, and deals them out in turn: a service keeps few, and
/// the kernel's hashing would leave some cores with none.
class Crew : Pinned {
 public:
  /// A listening socket, and the index of the dependency that it belongs to.
  struct Door {
    net::Descriptor socket;
    std::size_t dependency = 0;
  };

  Crew(unsigned threads, std::vector<Door> doors, Dependencies& dependencies, const http::Patience& patience,
       Journal* journal);
  ~Crew();

  /// Stops accepting, and calls `on_drained` on some worker once every connection has closed.
  void drain(std::function<void()> on_drained);

 private:
  // These run on the first worker.
  void deal(net::Descriptor connection, std::size_t dependency);
  void note_shedding();

  std::deque<Worker> workers_;
  std::deque<net::Listener> listeners_;
  std::size_t next_ = 0;
  int first_reserved_descriptor_;
  Instant next_warning_ = Instant::min();
  std::atomic<std::size_t> draining_{0};
};

}  // namespace ballast::sidecar
