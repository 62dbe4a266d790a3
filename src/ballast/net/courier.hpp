#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "ballast/net/batch.hpp"

struct io_uring;  // NOLINT(readability-identifier-naming): liburing names it

namespace ballast::net {

/// Whether the result of a transfer means only "not now".
[[nodiscard]] constexpr bool would_block(std::ptrdiff_t result) {
  return result == -EAGAIN || result == -EINTR;
}

/// One read from a non-blocking socket, or one write to it.
class Transfer {
 public:
  enum class Direction : std::uint8_t { in, out };

  struct Order {
    int descriptor;
    Direction direction;
    std::span<char> bytes;  ///< If empty, there is nothing to do after all.
  };

  [[nodiscard]] virtual Order order() = 0;
  /// `result` is a count of bytes, or minus an `errno`. This must not destroy any transfer.
  virtual void complete(std::ptrdiff_t result) = 0;

  /// Makes the transfer now, with a system call of its own.
  void carry_out();

 protected:
  ~Transfer() = default;
};

/// Makes a batch of transfers with one system call, through io_uring. None of them waits, so all have ended
/// when `run` returns. Where io_uring is forbidden, as in many containers, each costs its own call.
class Courier : Pinned {
 public:
  static constexpr unsigned capacity = 64;

  Courier();
  ~Courier();

  void run(Batch<Transfer>& batch);

 private:
  void enqueue(Transfer& transfer);
  void dispatch();

  std::unique_ptr<io_uring> ring_;
  unsigned queued_ = 0;
};

}  // namespace ballast::net
