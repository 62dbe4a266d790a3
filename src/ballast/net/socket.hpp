#pragma once

#include <cstdint>
#include <string_view>

#include "ballast/net/buffer.hpp"
#include "ballast/net/low_water.hpp"
#include "ballast/net/poll.hpp"
#include "ballast/net/wire.hpp"

namespace ballast::net {

/// A connected stream socket with a buffer each way. It reads ahead until its input is full, and wakes its
/// watcher when more has come, when the peer has closed, when the output becomes congested and when it moves
/// again. Under TLS it encrypts and decrypts by itself.
class Socket final : Watcher, Pinned {
 public:
  using Parts = std::span<const std::string_view>;
  static constexpr std::size_t most_parts = 32;

  Socket(Loop& loop, Wire wire, Watcher& watcher);
  ~Socket();

  /// Hands the connection on, with its input. The output must be empty. All that is left is to destroy it.
  [[nodiscard]] Wire release();

  /// Promises that it will not be released, so that steady traffic can be read in a cheaper way.
  void stay() { stays_ = true; }

  /// Valid until `consume`, or until control returns to the loop.
  [[nodiscard]] std::string_view input() const { return input_.view(); }
  void consume(std::size_t count) {
    input_.consume(count);
    if (full_ && count > 0) resume_reading();
  }

  /// Says how many more bytes are sure to follow what has been read.
  void expect(std::uint64_t count) {
    if (bulky_ || low_water_) mind_low_water(count);
  }

  /// Nothing will follow what `input` holds.
  [[nodiscard]] bool input_ended() const { return input_ended_; }
  /// The peer has closed its sending side, though not all that it sent may have been read.
  [[nodiscard]] bool peer_closed() const { return peer_closed_; }
  /// The connection was reset, or its TLS failed or ended without notice, so bytes may have been lost in
  /// either direction.
  [[nodiscard]] bool broken() const { return broken_; }
  /// The kernel has nothing more to give. Under TLS the input can end earlier, and the rest is thrown away.
  [[nodiscard]] bool hung_up() const { return hung_up_; }

  /// Nothing is left to read or to send, and the peer has given no sign of saying more or of closing.
  [[nodiscard]] bool is_at_rest() const {
    return input_.empty() && output_.empty() && !peer_closed_ && !broken_ && !read_.has_joined() &&
           (!tls_ || tls_->is_at_rest());
  }

  /// For composing small things in place. They leave with the next `flush`.
  [[nodiscard]] Buffer& output() { return output_; }
  /// Small writes are gathered. A large one is sent at once, and copied only as far as it does not fit.
  void write(std::string_view bytes);
  /// Sends the output and then up to `most_parts` more at once, if it can. Only for a socket in clear.
  void write_parts(Parts parts);
  void flush() {
    if (!congested_) sender_.carry_out();
  }
  /// Flushes before the loop next waits.
  void flush_soon() {
    if (!output_.empty() && !congested_) send_.join();
  }

  /// The kernel takes no more for now. A writer should stop until it is woken.
  [[nodiscard]] bool congested() const { return congested_; }
  [[nodiscard]] std::uint64_t bytes_sent() const { return bytes_sent_; }

  [[nodiscard]] const Descriptor& descriptor() const { return descriptor_; }
  /// Null if it is in clear.
  [[nodiscard]] const TlsSession* tls() const { return tls_.get(); }
  /// The client's verified certificate, or null.
  [[nodiscard]] const Certificate* certificate() const { return tls_ ? tls_->certificate() : nullptr; }

  /// Tells the peer that nothing more comes. The output must be empty.
  void end_output();
  /// Whether closing, even by the death of the process, resets the connection, which the peer cannot take
  /// for an orderly end.
  void reset_on_close(bool reset);

 private:
  struct Receiver final : Transfer {
    explicit Receiver(Socket& owner) : socket{owner} {}
    Order order() override;
    void complete(std::ptrdiff_t result) override;
    Socket& socket;
  };

  struct Sender final : Transfer {
    explicit Sender(Socket& owner) : socket{owner} {}
    Order order() override;
    void complete(std::ptrdiff_t result) override;
    Socket& socket;
  };

  void wake() override;
  void salvage_input();
  void take_in(std::ptrdiff_t result);
  void choose_how_to_read(std::ptrdiff_t result);
  /// `result` is that of sending the output, followed by `more`.
  void account_for(std::ptrdiff_t result, Parts more);
  void shut_down_if_sent();
  void mind_low_water(std::uint64_t expected);
  void resume_reading();
  void update_poll();

  [[nodiscard]] std::span<char> room_for_ciphertext();
  void decrypt(std::ptrdiff_t result);
  [[nodiscard]] std::span<char> ciphertext_to_send();
  void write_encrypted(std::string_view bytes);

  Loop& loop_;
  Receiver receiver_{*this};
  Sender sender_{*this};
  Batch<Watcher>::Entry news_;
  Batch<Transfer>::Entry read_;
  Batch<Transfer>::Entry send_;
  Descriptor descriptor_;
  Subscription subscription_;
  Poll poll_;
  std::unique_ptr<LowWater> low_water_;
  std::unique_ptr<TlsSession> tls_;
  Buffer input_;
  Buffer output_;
  std::uint64_t bytes_sent_ = 0;
  std::uint8_t small_reads_ = 0;  // in a row
  bool stays_ = false;
  bool full_ = false;
  bool bulky_ = false;  // its last read was large, so the next may well be
  bool congested_ = false;
  bool input_ended_ = false;
  bool peer_closed_ = false;
  bool broken_ = false;
  bool hung_up_ = false;
  bool ending_ = false;  // the sending side closes as soon as the notice of TLS has left
  bool resets_ = false;
};

}  // namespace ballast::net
