#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ballast/net/listener.hpp"
#include "ballast/sidecar/setup/sockets.hpp"

// A new process borrows the very sockets that the old one listens on, so no connection that waits in their
// queues is lost. The two meet on an abstract Unix socket, and must be one user's. The new one sends an
// address, and is sent its sockets; once it serves, it says so, and the old one stops. If it fails before
// that, the old one goes on.

namespace ballast::sidecar {

/// What two processes must share to be the same sidecar: replicas on one machine differ in their inbound
/// address.
[[nodiscard]] std::string lineage_of(const config::File& file);

/// The new process's side. It blocks.
class Predecessors {
 public:
  explicit Predecessors(std::string lineage) : lineage_{std::move(lineage)} {}

  /// Empty if none of them listens there.
  [[nodiscard]] Sockets borrow(const std::string& address);
  /// Lets go of those that have lent nothing, so that they are not asked for more.
  void keep_lenders();
  /// Tells the lenders to stop.
  void relieve();

 private:
  struct Predecessor {
    net::Descriptor line;
    bool has_lent = false;
  };

  std::string lineage_;
  std::optional<std::vector<Predecessor>> found_;
};

/// The old process's side. It talks to one successor at a time.
class Lender final : net::Watcher, Pinned {
 public:
  /// Gives what is asked for and is no listener's, or nothing.
  using Extras = std::function<Sockets(std::string_view)>;

  /// `sockets` must outlive it. `on_relieved` may destroy it.
  Lender(net::Loop& loop, const std::string& lineage, const SocketNumbers& sockets, Extras extras,
         net::Watcher& on_relieved);

 private:
  void admit(net::Descriptor successor);
  void wake() override;

  net::Loop& loop_;
  const SocketNumbers& sockets_;
  Extras extras_;
  net::Watcher& on_relieved_;
  std::optional<net::Listener> listener_;
  net::Descriptor successor_;
  std::optional<net::Poll> poll_;
};

}  // namespace ballast::sidecar
