#include "ballast/net/datagrams.hpp"

#include <array>
#include <cerrno>
#include <system_error>

#include <sys/socket.h>

namespace ballast::net {

Descriptor bind_datagrams(const std::string& ip, std::uint16_t port) {
  const std::vector<Address> addresses = resolve(ip, port, AI_NUMERICHOST);
  if (addresses.empty()) throw std::system_error{EADDRNOTAVAIL, std::generic_category()};
  const Address& address = addresses.front();
  // Without SO_REUSEADDR, which for UDP would let two processes share the port unawares.
  Descriptor socket{::socket(address.native()->sa_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
  if (!socket || ::bind(socket.number(), address.native(), address.size()) != 0)
    throw std::system_error{errno, std::generic_category()};
  return socket;
}

DatagramPort::DatagramPort(Loop& loop, Descriptor socket, OnDatagram on_datagram)
    : loop_{loop},
      socket_{std::move(socket)},
      on_datagram_{std::move(on_datagram)},
      poll_{loop, socket_.number(), *this} {
  poll_.watch(UV_READABLE);
}

int DatagramPort::send(const Address& to, std::string_view bytes) {
  return ::sendto(socket_.number(), bytes.data(), bytes.size(), 0, to.native(), to.size()) < 0 ? errno : 0;
}

void DatagramPort::wake() {
  constexpr int datagrams_per_turn = 128;  // so that a flood does not hold up the loop's timers
  std::array<char, 2048> buffer{};
  for (int turn = 0; turn < datagrams_per_turn; ++turn) {
    sockaddr_storage storage{};
    addrinfo sender{};
    sender.ai_addr = reinterpret_cast<sockaddr*>(&storage);
    sender.ai_addrlen = sizeof storage;
    const ssize_t size =
        ::recvfrom(socket_.number(), buffer.data(), buffer.size(), 0, sender.ai_addr, &sender.ai_addrlen);
    if (size < 0) return;
    loop_.read_clock();
    on_datagram_({buffer.data(), static_cast<std::size_t>(size)}, Address{sender});
  }
}

}  // namespace ballast::net
