#include "ballast/net/socket.hpp"

#include <array>
#include <cerrno>

#include <sys/socket.h>
#include <sys/uio.h>

namespace ballast::net {
namespace {

constexpr std::size_t worth_its_own_send = std::size_t{16} * 1024;
constexpr std::size_t worth_a_read = 2048;

bool would_block() { return errno == EAGAIN || errno == EINTR; }

ssize_t send_both(int descriptor, std::string_view first, std::string_view second) {
  if (second.empty()) return ::send(descriptor, first.data(), first.size(), MSG_NOSIGNAL);
  std::array parts{iovec{.iov_base = const_cast<char*>(first.data()), .iov_len = first.size()},
                   iovec{.iov_base = const_cast<char*>(second.data()), .iov_len = second.size()}};
  msghdr message{};
  message.msg_iov = parts.data();
  message.msg_iovlen = parts.size();
  return ::sendmsg(descriptor, &message, MSG_NOSIGNAL);
}

}  // namespace

Socket::Socket(Loop& loop, Descriptor descriptor, Watcher& watcher)
    : watcher_{watcher}, descriptor_{std::move(descriptor)}, poll_{loop, descriptor_.number(), *this} {
  update_poll();
}

void Socket::wake() {
  if (poll_.failed()) [[unlikely]] {
    // What came before the reset may be a whole reply, and there is no later chance to read it.
    while (!input_ended_ && receive()) continue;
    broken_ = input_ended_ = peer_closed_ = true;
    congested_ = false;
    output_.clear();
  } else {
    peer_closed_ |= poll_.is(UV_DISCONNECT);
    if (poll_.is(UV_READABLE)) {
      full_ = input_.size() + worth_a_read > Buffer::usual_capacity;
      if (!full_) receive();
    }
    if (poll_.is(UV_WRITABLE) && congested_) transmit({});
    update_poll();
  }
  watcher_.wake();
}

bool Socket::receive() {
  const std::span<char> room = input_.prepare(worth_a_read);
  const ssize_t count = ::recv(descriptor_.number(), room.data(), room.size(), 0);
  if (count > 0) {
    input_.commit(static_cast<std::size_t>(count));
    return true;
  }
  if (count == 0 || !would_block()) {
    input_ended_ = peer_closed_ = true;
    broken_ |= count < 0;
  }
  input_.consume(0);
  return false;
}

void Socket::write(std::string_view bytes) {
  if (congested_ || output_.size() + bytes.size() < worth_its_own_send) return output_.append(bytes);
  transmit(bytes);
}

void Socket::transmit(std::string_view more) {
  const ssize_t result = send_both(descriptor_.number(), output_.view(), more);
  if (result < 0 && !would_block()) {
    broken_ = true;
    output_.clear();
  } else {
    const auto sent = static_cast<std::size_t>(std::max<ssize_t>(result, 0));
    const std::size_t from_output = std::min(sent, output_.size());
    bytes_sent_ += sent;
    output_.consume(from_output);
    if (sent - from_output < more.size()) output_.append(more.substr(sent - from_output));
  }
  congested_ = !output_.empty();
  update_poll();
}

void Socket::resume_reading() {
  full_ = false;
  update_poll();
}

void Socket::update_poll() {
  poll_.watch((full_ || input_ended_ ? 0 : UV_READABLE) | (congested_ ? UV_WRITABLE : 0) |
              (peer_closed_ ? 0 : UV_DISCONNECT));
}

void Socket::end_output() { ::shutdown(descriptor_.number(), SHUT_WR); }

void Socket::reset_on_close() {
  const linger at_once{.l_onoff = 1, .l_linger = 0};
  ::setsockopt(descriptor_.number(), SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
}

}  // namespace ballast::net
