#include "ballast/net/socket.hpp"

#include <array>
#include <cerrno>
#include <utility>

#include <sys/socket.h>
#include <sys/uio.h>

namespace ballast::net {
namespace {

constexpr std::size_t worth_its_own_send = std::size_t{16} * 1024;
constexpr std::size_t worth_a_read = Courier::tray_size;
constexpr std::uint8_t small_reads_for_a_habit = 4;

std::ptrdiff_t send_all(int descriptor, std::span<char> first, Socket::Parts others) {
  std::array<iovec, 1 + Socket::most_parts> parts;
  parts.front() = {.iov_base = first.data(), .iov_len = first.size()};
  for (std::size_t i = 0; i < others.size(); ++i)
    parts.at(1 + i) = {.iov_base = const_cast<char*>(others[i].data()), .iov_len = others[i].size()};
  msghdr message{};
  message.msg_iov = parts.data();
  message.msg_iovlen = 1 + others.size();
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
      subscription_{loop.courier(), receiver_, descriptor_.number()},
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
    if (peer_closed_) subscription_.stop();  // on some kernels it misses an end that comes together with data
    if (poll_.is(UV_READABLE) && !subscription_.is_active()) {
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
  socket.tls_ ? socket.decrypt(result) : socket.take_in(result);
  socket.choose_how_to_read(result);
  socket.update_poll();
  socket.news_.join();
}

void Socket::take_in(std::ptrdiff_t result) {
  if (result > 0) return input_.commit(static_cast<std::size_t>(result));
  input_.consume(0);
  if (would_block(result)) return;
  input_ended_ = peer_closed_ = hung_up_ = true;
  broken_ |= result < 0;
}

/// A subscription saves system calls, but copies what it reads and cannot hold the peer back. So it suits
/// small messages that are consumed as they come.
void Socket::choose_how_to_read(std::ptrdiff_t result) {
  bulky_ = std::cmp_greater_equal(result, worth_its_own_send);
  if (result <= 0 || peer_closed_ || bulky_ || input_.size() >= worth_its_own_send) {
    small_reads_ = 0;
    subscription_.stop();
  } else if (stays_ && small_reads_ < small_reads_for_a_habit) {
    if (++small_reads_ == small_reads_for_a_habit) subscription_.start();
  }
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
  write_parts({&bytes, 1});
}

void Socket::write_parts(Parts parts) {
  account_for(congested_ ? 0 : send_all(descriptor_.number(), output_.bytes(), parts), parts);
}

void Socket::account_for(std::ptrdiff_t result, Parts more) {
  const std::pair before{congested_, broken_};
  Buffer& unsent = tls_ ? tls_->outgoing() : output_;
  if (result < 0 && !would_block(result)) {
    broken_ = true;
    unsent.clear();
  } else {
    auto sent = static_cast<std::size_t>(std::max<std::ptrdiff_t>(result, 0));
    bytes_sent_ += sent;
    const auto share_of = [&sent](std::size_t size) {
      const std::size_t share = std::min(sent, size);
      sent -= share;
      return share;
    };
    unsent.consume(share_of(unsent.size()));
    for (std::string_view part : more) {
      part.remove_prefix(share_of(part.size()));
      if (!part.empty()) unsent.append(part);
    }
  }
  congested_ = !unsent.empty();
  if (before == std::pair{congested_, broken_}) return;
  shut_down_if_sent();
  update_poll();
  news_.join();
}

void Socket::mind_low_water(std::uint64_t expected) {
  // Under TLS, a part of a record has been read but not yet counted.
  if (expected < LowWater::mark + (2 * TlsSession::record_size)) return low_water_.reset();
  if (!bulky_) return;
  if (!low_water_) low_water_ = std::make_unique<LowWater>(loop_, descriptor_.number());
  low_water_->raise();
}

void Socket::resume_reading() {
  full_ = false;
  update_poll();
}

void Socket::update_poll() {
  const bool reads = !full_ && !hung_up_ && !subscription_.is_active();
  poll_.watch((reads ? UV_READABLE : 0) | (congested_ ? UV_WRITABLE : 0) |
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
