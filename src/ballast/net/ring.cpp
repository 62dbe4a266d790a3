#include "ballast/net/ring.hpp"

#include <cerrno>
#include <system_error>

namespace ballast::net {

std::unique_ptr<Ring> Ring::open(unsigned capacity, std::size_t tray_size) {
  std::unique_ptr<Ring> ring{new Ring{tray_size}};
  return ring->start(capacity) ? std::move(ring) : nullptr;
}

Ring::Ring(std::size_t tray_size)
    : tray_size_{tray_size},
      trays_{std::make_unique_for_overwrite<char[]>(tray_count * tray_size)} {}  // NOLINT(*-c-arrays)

Ring::~Ring() {
  if (is_open_) io_uring_queue_exit(&native_);
}

bool Ring::start(unsigned capacity) {
  io_uring_params wishes{};
  wishes.flags = IORING_SETUP_SUBMIT_ALL | IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN |
                 IORING_SETUP_TASKRUN_FLAG | IORING_SETUP_CQSIZE;
  wishes.cq_entries = 4 * tray_count;
  is_open_ = io_uring_queue_init_params(capacity, &native_, &wishes) == 0;
  if (!is_open_) return false;

  io_uring_buf_reg rack{};
  rack.ring_addr = reinterpret_cast<std::uintptr_t>(rack_.get());
  rack.ring_entries = tray_count;
  rack.bgid = tray_group;
  if (io_uring_register_buf_ring(&native_, &rack, 0) != 0) return false;
  for (std::uint16_t number = 0; number < tray_count; ++number) offer_tray(number);
  return io_uring_get_events(&native_) == 0;  // a sandbox may allow a ring to be made, and yet forbid its use
}

void Ring::enter(int milliseconds) {
  __kernel_timespec limit{.tv_sec = milliseconds / 1000, .tv_nsec = milliseconds % 1000 * 1'000'000LL};
  io_uring_cqe* first = nullptr;
  const int status = milliseconds == 0
                         ? io_uring_submit_and_get_events(&native_)
                         : io_uring_submit_and_wait_timeout(&native_, &first, 1,
                                                            milliseconds > 0 ? &limit : nullptr, nullptr);
  if (status < 0 && status != -ETIME && status != -EINTR && status != -EAGAIN && status != -EBUSY)
    throw std::system_error{-status, std::generic_category(), "submitting transfers"};
}

bool Ring::flush_overflow() {
  return io_uring_cq_has_overflow(&native_) && io_uring_get_events(&native_) == 0 &&
         io_uring_cq_ready(&native_) > 0;
}

void Ring::offer_tray(std::uint16_t number) {
  auto* rack = reinterpret_cast<io_uring_buf_ring*>(rack_.get());
  io_uring_buf_ring_add(rack, tray(number), static_cast<unsigned>(tray_size_), number, tray_count - 1, 0);
  io_uring_buf_ring_advance(rack, 1);
}

}  // namespace ballast::net
