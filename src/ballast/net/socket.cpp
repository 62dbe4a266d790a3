#include "ballast/net/socket.hpp"

#include <array>
#include <cerrno>
#include <utility>

#include <sys/socket.h>
#include <sys/uio.h>

namespace ballast::net {
namespace {

constexpr std::size_t worth_its_own_send = std::size_t{16} * 1024;
constexpr std::size_t worth_a_read = 2048;

std::ptrdiff_t send_both(int descriptor, std::span<char> first, std::string_view second) {
  std::array parts{iovec{.iov_base = first.data(), .iov_len = first.size()},
                   iovec{.iov_base = const_cast<char*>(second.data()), .iov_len = second.size()}};
  msghdr message{};
  message.msg_iov = parts.data();
  message.msg_iovlen = parts.size();
  const ssize_t count = ::sendmsg(descriptor, &message, MSG_NOSIGNAL);
  return count < 0 ? -errno : count;
}

}  // namespace

Socket::Socket(Loop& loop, Wire wire, Watcher& watcher)
    : loop_{loop},
      news_{loop.news(), watcher},
      read_{loop.reads(), receiver_},
      send_{loop.sends(), sender_},
      descriptor_{std::move(wire.descriptor)},
      poll_{loop, descriptor_.number(), *this},
      tls_{std::move(wire.tls)} {
  if (!wire.unread.empty()) input_.append(wire.unread);
  if (tls_) decrypt(-EAGAIN);  // starts a handshake, or finds the end that the last owner saw
  if (!input_.empty() || input_ended_) news_.join();
  update_poll();
}

Socket::~Socket() {
  if (!tls_ || resets_ || congested_ || broken_ || !output_.empty()) return;
  tls_->close();
  flush();
}

Wire Socket::release() {
  poll_.close();
  news_.leave();
  read_.leave();
  send_.leave();
  Wire wire{.descriptor = std::move(descriptor_), .tls = std::move(tls_), .unread = std::string{input()}};
  input_.clear();
  return wire;
}

void Socket::wake() {
  if (poll_.failed()) [[unlikely]] {
    salvage_input();
  } else {
    peer_closed_ |= poll_.is(UV_DISCONNECT);
    if (poll_.is(UV_READABLE)) {
      full_ = input_.size() + worth_a_read > Buffer::usual_capacity;
      if (!full_) read_.join();
    }
    if (poll_.is(UV_WRITABLE)) sender_.carry_out();
    update_poll();
  }
  news_.join();
  loop_.limit_batches(bulky_);
}

/// What came before a reset may be a whole reply, and there is no later chance to read it.
void Socket::salvage_input() {
  for (char next = 0; !input_ended_ && ::recv(descriptor_.number(), &next, 1, MSG_PEEK | MSG_DONTWAIT) > 0;) {
    receiver_.carry_out();
  }
  broken_ = input_ended_ = peer_closed_ = hung_up_ = true;
  congested_ = false;
  output_.clear();
}

Transfer::Order Socket::Receiver::order() {
  return {.descriptor = socket.descriptor_.number(),
          .direction = Direction::in,
          .bytes = socket.tls_ ? socket.room_for_ciphertext() : socket.input_.prepare(worth_a_read)};
}

void Socket::Receiver::complete(std::ptrdiff_t result) {
  socket.bulky_ = std::cmp_greater_equal(result, worth_its_own_send);
  if (socket.tls_) return socket.decrypt(result);
  if (result > 0) return socket.input_.commit(static_cast<std::size_t>(result));
  socket.input_.consume(0);
  if (would_block(result)) return;
  socket.input_ended_ = socket.peer_closed_ = socket.hung_up_ = true;
  socket.broken_ |= result < 0;
  socket.update_poll();
}

Transfer::Order Socket::Sender::order() {
  return {.descriptor = socket.descriptor_.number(),
          .direction = Direction::out,
          .bytes = socket.tls_ ? socket.ciphertext_to_send() : socket.output_.bytes()};
}

void Socket::Sender::complete(std::ptrdiff_t result) { socket.account_for(result, {}); }

void Socket::write(std::string_view bytes) {
  if (congested_ || output_.size() + bytes.size() < worth_its_own_send) return output_.append(bytes);
  if (tls_) return write_encrypted(bytes);
  account_for(send_both(descriptor_.number(), output_.bytes(), bytes), bytes);
}

void Socket::account_for(std::ptrdiff_t result, std::string_view more) {
  const std::pair before{congested_, broken_};
  Buffer& unsent = tls_ ? tls_->outgoing() : output_;
  if (result < 0 && !would_block(result)) {
    broken_ = true;
    unsent.clear();
  } else {
    const auto sent = static_cast<std::size_t>(std::max<std::ptrdiff_t>(result, 0));
    const std::size_t from_output = std::min(sent, unsent.size());
    bytes_sent_ += sent;
    unsent.consume(from_output);
    if (sent - from_output < more.size()) unsent.append(more.substr(sent - from_output));
  }
  congested_ = !unsent.empty();
  if (before == std::pair{congested_, broken_}) return;
  shut_down_if_sent();
  update_poll();
  news_.join();
}

void Socket::resume_reading() {
  full_ = false;
  update_poll();
}

void Socket::update_poll() {
  poll_.watch((full_ || hung_up_ ? 0 : UV_READABLE) | (congested_ ? UV_WRITABLE : 0) |
              (peer_closed_ ? 0 : UV_DISCONNECT));
}

void Socket::end_output() {
  if (tls_) {
    std::ignore = ciphertext_to_send();  // nothing can be encrypted after the close
    tls_->close();
  }
  ending_ = true;
  flush();
  shut_down_if_sent();
}

void Socket::shut_down_if_sent() {
  if (!congested_ && std::exchange(ending_, false)) ::shutdown(descriptor_.number(), SHUT_WR);
}

void Socket::reset_on_close(bool reset) {
  resets_ = reset;
  const linger at_once{.l_onoff = reset ? 1 : 0, .l_linger = 0};
  ::setsockopt(descriptor_.number(), SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
}

}  // namespace ballast::net
