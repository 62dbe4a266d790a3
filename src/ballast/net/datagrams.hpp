#pragma once

#include <functional>
#include <string_view>

#include "ballast/net/address.hpp"
#include "ballast/net/poll.hpp"

namespace ballast::net {

/// A non-blocking UDP socket on an IP address. Throws `std::system_error`.
[[nodiscard]] Descriptor bind_datagrams(const std::string& ip, std::uint16_t port);

/// Sends and receives on such a socket.
class DatagramPort final : Watcher, Pinned {
 public:
  /// It must not destroy the port. A datagram of more than 2 KiB is cut to that.
  using OnDatagram = std::function<void(std::string_view, const Address& sender)>;

  DatagramPort(Loop& loop, Descriptor socket, OnDatagram on_datagram);

  /// Never waits. Returns the `errno` of a failure, or zero.
  int send(const Address& to, std::string_view bytes);
  [[nodiscard]] const Descriptor& socket() const { return socket_; }

 private:
  void wake() override;

  Loop& loop_;
  Descriptor socket_;
  OnDatagram on_datagram_;
  Poll poll_;
};

}  // namespace ballast::net
