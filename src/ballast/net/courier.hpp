#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "ballast/net/batch.hpp"
#include "ballast/net/transfer.hpp"

struct io_uring_cqe;  // NOLINT(readability-identifier-naming): the kernel names it

namespace ballast::net {

class Ring;
class Subscription;

/// Makes a batch of transfers with one system call, through io_uring, and brings back whatever has come for
/// its subscriptions. Without io_uring each transfer costs its own call, and there are no subscriptions.
class Courier : Pinned {
 public:
  static constexpr unsigned capacity = 64;
  /// The most bytes in one delivery to a subscription.
  static constexpr std::size_t tray_size = 4096;

  Courier();
  ~Courier();

  /// Starts to use io_uring if it can, on this thread alone. `other_events` is a descriptor that becomes
  /// readable when the loop has anything else to do.
  bool open(int other_events);
  [[nodiscard]] bool is_open() const { return ring_ != nullptr; }

  /// None of the transfers waits, so all have ended when this returns.
  void run(Batch<Transfer>& batch);

  /// Until a delivery or other events. Negative is for ever. Only if it is open.
  void wait(int milliseconds);

  /// Delivers all that had come by now.
  void catch_up();

  /// Whether there are other events, which the caller must now handle.
  [[nodiscard]] bool take_other_events();

 private:
  friend Subscription;
  enum class Others : std::uint8_t { unwatched, watched, ready };

  void make_room();
  void enqueue(Transfer& transfer);
  void enqueue(Subscription& subscription);
  void enqueue_standing_orders();
  void dispatch(int milliseconds);
  void prefetch_owner(std::uint64_t tag) const;
  void take(const io_uring_cqe& completion, std::string_view bytes);
  void deliver(std::size_t slot, const io_uring_cqe& completion, std::string_view bytes);

  std::unique_ptr<Ring> ring_;
  unsigned transfers_ = 0;
  int other_events_ = -1;
  Others others_ = Others::unwatched;

  // The kernel knows a subscription by its slot, which outlives it until the kernel has let go.
  std::vector<Subscription*> slots_;
  std::vector<std::size_t> free_slots_;
  std::vector<std::size_t> cancelled_slots_;
  Batch<Subscription> starting_;
};

/// A standing read: it completes `reader` with all that comes, at no system call of its own, until it is
/// stopped, the input ends or the kernel runs out of trays. The last completion finds it inactive.
///
/// Until then nothing else may read from the socket. Each order of `reader` must have room for a tray.
class Subscription : Pinned {
 public:
  Subscription(Courier& courier, Transfer& reader, int descriptor)
      : courier_{courier}, reader_{reader}, starting_{courier.starting_, *this}, descriptor_{descriptor} {}
  ~Subscription() {
    stop();
    if (slot_ != no_slot) courier_.slots_[slot_] = nullptr;
  }

  [[nodiscard]] bool is_active() const { return slot_ != no_slot || starting_.has_joined(); }

  void start() {
    if (!is_active() && courier_.is_open()) starting_.join();
  }

  /// More may come before it has stopped.
  void stop() {
    starting_.leave();
    if (slot_ != no_slot && !std::exchange(stopping_, true)) courier_.cancelled_slots_.push_back(slot_);
  }

 private:
  friend Courier;
  static constexpr std::size_t no_slot = ~std::size_t{0};

  Courier& courier_;
  Transfer& reader_;
  Batch<Subscription>::Entry starting_;
  std::size_t slot_ = no_slot;
  int descriptor_;
  bool stopping_ = false;
};

}  // namespace ballast::net
