#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <span>

#include <sys/socket.h>

namespace ballast::net {

/// Whether the result of a transfer means only "not now".
[[nodiscard]] constexpr bool would_block(std::ptrdiff_t result) {
  return result == -EAGAIN || result == -EINTR;
}

/// One read from a non-blocking socket, or one write to it.
class Transfer {
 public:
  enum class Direction : std::uint8_t { in, out };

  static constexpr int flags = MSG_DONTWAIT | MSG_NOSIGNAL;

  struct Order {
    int descriptor;
    Direction direction;
    std::span<char> bytes;  ///< If empty, there is nothing to do after all.
  };

  [[nodiscard]] virtual Order order() = 0;
  /// `result` is a count of bytes, or minus an `errno`. This must not destroy any transfer.
  virtual void complete(std::ptrdiff_t result) = 0;

  /// Makes the transfer now, with a system call of its own.
  void carry_out() {
    const auto [descriptor, direction, bytes] = order();
    if (bytes.empty()) return;
    const ssize_t count = direction == Direction::in ? ::recv(descriptor, bytes.data(), bytes.size(), flags)
                                                     : ::send(descriptor, bytes.data(), bytes.size(), flags);
    complete(count < 0 ? -errno : count);
  }

 protected:
  ~Transfer() = default;
};

}  // namespace ballast::net
