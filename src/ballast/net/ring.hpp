#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include <liburing.h>

#include "ballast/core/pinned.hpp"

namespace ballast::net {

/// An io_uring for the thread that makes it, with the trays that its standing reads fill. The kernel fills
/// them only during `enter`.
class Ring : Pinned {
 public:
  static constexpr std::uint16_t tray_group = 0;

  /// Null before Linux 6.1, and where io_uring is forbidden, as it is in many containers.
  [[nodiscard]] static std::unique_ptr<Ring> open(unsigned capacity, std::size_t tray_size);
  ~Ring();

  [[nodiscard]] bool is_full() const { return io_uring_sq_space_left(&native_) == 0; }
  /// Only if it is not full.
  [[nodiscard]] io_uring_sqe& next_entry() { return *io_uring_get_sqe(&native_); }

  /// Whether more has come than the last `enter` has brought. Since Linux 6.13 each brings only about twenty.
  [[nodiscard]] bool has_backlog() const {
    return (IO_URING_READ_ONCE(*native_.sq.kflags) & IORING_SQ_TASKRUN) != 0;
  }

  /// Submits the entries, and waits up to `milliseconds` for a completion. Negative is for ever.
  void enter(int milliseconds);

  /// Shows `look` each completion that is ready, and leaves them there.
  template <class Look>
  void preview(Look look) {
    unsigned head = 0;
    const io_uring_cqe* entry = nullptr;
    io_uring_for_each_cqe(&native_, head, entry) look(*entry);
  }

  /// Calls `take` with each completion, and the bytes in its tray.
  template <class Take>
  void harvest(Take take) {
    for (io_uring_cqe* entry = nullptr; io_uring_cq_ready(&native_) > 0 || flush_overflow();) {
      io_uring_peek_cqe(&native_, &entry);
      const bool has_tray = (entry->flags & IORING_CQE_F_BUFFER) != 0;
      const auto number = static_cast<std::uint16_t>(entry->flags >> IORING_CQE_BUFFER_SHIFT);
      const auto size = static_cast<std::size_t>(std::max(entry->res, 0));
      take(*entry, has_tray ? std::string_view{tray(number), size} : std::string_view{});
      if (has_tray) offer_tray(number);
      io_uring_cqe_seen(&native_, entry);
    }
  }

 private:
  static constexpr unsigned tray_count = 256;

  struct alignas(4096) Rack {
    std::array<io_uring_buf, tray_count> places;
  };

  explicit Ring(std::size_t tray_size);
  [[nodiscard]] bool start(unsigned capacity);
  [[nodiscard]] bool flush_overflow();

  [[nodiscard]] char* tray(std::uint16_t number) const { return &trays_[number * tray_size_]; }
  void offer_tray(std::uint16_t number);

  io_uring native_{};
  bool is_open_ = false;
  const std::size_t tray_size_;
  // NOLINTNEXTLINE(*-c-arrays): left uninitialised, so unused ones cost nothing
  const std::unique_ptr<char[]> trays_;
  const std::unique_ptr<Rack> rack_ = std::make_unique<Rack>();
};

}  // namespace ballast::net
