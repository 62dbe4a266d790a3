#include "ballast/net/listener.hpp"

#include <cerrno>
#include <system_error>

#include <sys/socket.h>

#include "ballast/net/address.hpp"

namespace ballast::net {
namespace {

constexpr int accepts_per_turn = 128;
constexpr Duration rest = std::chrono::milliseconds{50};

}  // namespace

std::vector<Descriptor> listen_on(const std::string& host, std::uint16_t port) {
  std::vector<Descriptor> sockets;
  int error = EADDRNOTAVAIL;
  for (const Address& address : resolve(host, port)) {
    Descriptor socket = address.open_socket();
    const int on = 1;
    if (socket && ::setsockopt(socket.number(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        ::bind(socket.number(), address.native(), address.size()) == 0 &&
        ::listen(socket.number(), SOMAXCONN) == 0) {
      sockets.push_back(std::move(socket));
      continue;
    }
    error = errno;
    // A name such as localhost may have an IPv6 address on a machine that has none.
    if (error != EADDRNOTAVAIL && error != EAFNOSUPPORT)
      throw std::system_error{error, std::generic_category()};
  }
  if (sockets.empty()) throw std::system_error{error, std::generic_category()};
  return sockets;
}

Listener::Listener(Loop& loop, Descriptor socket, OnConnection on_connection)
    : loop_{loop},
      socket_{std::move(socket)},
      on_connection_{std::move(on_connection)},
      poll_{loop, socket_.number(), *this},
      rest_{loop, *this} {
  poll_.watch(UV_READABLE);
}

void Listener::wake() { accept(accepts_per_turn); }

void Listener::accept(int most) {
  loop_.read_clock();
  for (int turn = 0; turn < most; ++turn) {
    Descriptor connection{::accept4(socket_.number(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)};
    if (connection) {
      on_connection_(std::move(connection));
    } else if (errno == EAGAIN) {
      break;
    } else if (errno != ECONNABORTED) {
      poll_.watch(0);
      return rest_.set(after(loop_.now(), rest));
    }
  }
  poll_.watch(UV_READABLE);
}

}  // namespace ballast::net
