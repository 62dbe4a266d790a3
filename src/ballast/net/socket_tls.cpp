#include <algorithm>

#include "ballast/net/socket.hpp"

// What a socket does differently under TLS. Its own buffers hold plaintext, and its transfers move the
// session's ciphertext.

namespace ballast::net {
namespace {

/// Enough for the kernel to work in large pieces, and little enough to stay in the cache.
constexpr std::size_t records_per_send = 8;

}  // namespace

std::span<char> Socket::room_for_ciphertext() {
  // No more than the input takes without growing, with a record that has come in part.
  const std::size_t taken = std::min(input_.size() + TlsSession::record_size, Buffer::usual_capacity);
  const std::size_t most = std::max(Buffer::usual_capacity - taken, TlsSession::record_size);
  return tls_->incoming().prepare(most).first(most);
}

void Socket::decrypt(std::ptrdiff_t result) {
  tls_->incoming().commit(static_cast<std::size_t>(std::max<std::ptrdiff_t>(result, 0)));
  tls_->decrypt(input_);
  if (!tls_->outgoing().empty() && !congested_) send_.join();
  hung_up_ |= result <= 0 && !would_block(result);
  if (!hung_up_ && !tls_->peer_closed() && !tls_->failure()) return;
  input_ended_ = peer_closed_ = true;
  broken_ |= !tls_->peer_closed();  // anyone on the way can close a connection
}

std::span<char> Socket::ciphertext_to_send() {
  tls_->encrypt(output_.view());
  output_.clear();
  return tls_->outgoing().bytes();
}

/// Whole records are encrypted from where they lie. The rest waits in the output for more, or for a flush.
void Socket::write_encrypted(std::string_view bytes) {
  constexpr std::size_t record = TlsSession::record_size;
  const auto take = [&bytes](std::size_t count) {
    const std::string_view part = bytes.substr(0, count);
    bytes.remove_prefix(part.size());
    return part;
  };
  if (!output_.empty()) output_.append(take(record - (output_.size() % record)));
  do {
    const std::size_t ready = ciphertext_to_send().size() / record;
    const std::size_t records = records_per_send - std::min(ready, records_per_send);
    tls_->encrypt(take(record * std::min(records, bytes.size() / record)));
    sender_.carry_out();
  } while (bytes.size() >= record && !congested_ && !broken_);
  if (!bytes.empty()) output_.append(bytes);
}

}  // namespace ballast::net
