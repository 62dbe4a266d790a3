#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <sys/socket.h>

#include "ballast/net/descriptor.hpp"
#include "ballast/net/poll.hpp"
#include "ballast/net/timer.hpp"

namespace ballast::net {

/// Listening sockets on each address of `host` that this machine has. Throws `std::system_error`.
[[nodiscard]] std::vector<Descriptor> listen_on(const std::string& host, std::uint16_t port);

/// Listens on a Unix socket. It replaces one that a dead process left, but no other file. Throws
/// `std::system_error`.
[[nodiscard]] std::vector<Descriptor> listen_on(const std::string& path);

/// Accepts connections. When the process has no descriptor left, it rests and then tries again.
class Listener final : Watcher, Pinned {
 public:
  using OnConnection = std::function<void(Descriptor)>;

  Listener(Loop& loop, Descriptor socket, OnConnection on_connection);

  /// Takes the connections that are waiting, which closing the listener would reset.
  void accept_waiting() { accept(SOMAXCONN); }

 private:
  void wake() override;
  void accept(int most);
  Loop& loop_;
  Descriptor socket_;
  OnConnection on_connection_;
  Poll poll_;
  Timer rest_;
};

}  // namespace ballast::net
