#include "ballast/demo/loopback.hpp"

#include <cerrno>
#include <system_error>

#include <sys/socket.h>

#include "ballast/net/address.hpp"

namespace ballast::demo {

std::string loopback_address(std::uint16_t port) {
  return std::string{loopback} + ":" + std::to_string(port);
}

ReservedPort::ReservedPort(std::uint16_t wanted) {
  const net::Address address = net::resolve(loopback, wanted).at(0);
  socket_ = address.open_socket();
  const int on = 1;
  if (!socket_ || ::setsockopt(socket_.number(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      ::bind(socket_.number(), address.native(), address.size()) != 0) {
    throw std::system_error{errno, std::generic_category(), "cannot reserve a port"};
  }
}

std::uint16_t ReservedPort::number() const { return net::Address::of(socket_).port(); }

bool has_listener(std::uint16_t port) {
  const net::Address address = net::resolve(loopback, port).at(0);
  const net::Descriptor probe{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  return ::connect(probe.number(), address.native(), address.size()) == 0;
}

}  // namespace ballast::demo
