#include "ballast/net/listener.hpp"

#include <cerrno>
#include <filesystem>
#include <system_error>

#include <sys/socket.h>

#include "ballast/net/address.hpp"

namespace ballast::net {
namespace {

constexpr int accepts_per_turn = 128;
constexpr Duration rest = std::chrono::milliseconds{50};

bool start_listening(const Descriptor& socket, const Address& address) {
  const int on = 1;
  return socket && ::setsockopt(socket.number(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
         ::bind(socket.number(), address.native(), address.size()) == 0 &&
         ::listen(socket.number(), SOMAXCONN) == 0;
}

bool refuses_connections(const Address& address) {
  const Descriptor probe = address.open_socket();
  return ::connect(probe.number(), address.native(), address.size()) != 0 && errno == ECONNREFUSED;
}

}  // namespace

std::vector<Descriptor> listen_on(const std::string& host, std::uint16_t port) {
  std::vector<Descriptor> sockets;
  int error = EADDRNOTAVAIL;
  for (const Address& address : resolve(host, port)) {
    Descriptor socket = address.open_socket();
    if (start_listening(socket, address)) {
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

std::vector<Descriptor> listen_on(const std::string& path) {
  const std::optional<Address> address = Address::of_path(path);
  if (!address) throw std::system_error{ENAMETOOLONG, std::generic_category()};
  std::error_code absent;
  if (const auto found = std::filesystem::symlink_status(path, absent); exists(found)) {
    if (!is_socket(found)) throw std::system_error{EEXIST, std::generic_category()};
    if (refuses_connections(*address)) ::unlink(path.c_str());
  }
  std::vector<Descriptor> sockets;
  if (!start_listening(sockets.emplace_back(address->open_socket()), *address)) {
    throw std::system_error{errno, std::generic_category()};
  }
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
