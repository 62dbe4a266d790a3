#pragma once

#include <cerrno>
#include <cstdint>
#include <string>
#include <system_error>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "ballast/core/pinned.hpp"

namespace sample {

/// A port of loopback that no other program is given. It refuses connections until a server listens there.
class Port : ballast::Pinned {
 public:
  Port() {
    const int on = 1;
    sockaddr_in place{
        .sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
    socklen_t size = sizeof place;
    auto* const plain = reinterpret_cast<sockaddr*>(&place);
    if (::setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        ::bind(socket_, plain, size) != 0 || ::getsockname(socket_, plain, &size) != 0) {
      throw std::system_error{errno, std::system_category(), "reserving a port"};
    }
    number_ = ntohs(place.sin_port);
  }
  ~Port() { ::close(socket_); }

  /// From now on, connections succeed and hear nothing.
  void fall_silent() const { ::listen(socket_, SOMAXCONN); }

  [[nodiscard]] std::uint16_t number() const { return number_; }
  [[nodiscard]] std::string address() const { return "127.0.0.1:" + std::to_string(number_); }

 private:
  const int socket_ = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::uint16_t number_ = 0;
};

}  // namespace sample
