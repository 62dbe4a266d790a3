#include "ballast/net/courier.hpp"

#include <cerrno>
#include <system_error>

#include <liburing.h>
#include <sys/socket.h>

namespace ballast::net {
namespace {

constexpr int transfer_flags = MSG_DONTWAIT | MSG_NOSIGNAL;

/// A sandbox may allow a ring to be made, and yet forbid its use.
bool accepts_work(io_uring& ring) {
  io_uring_prep_nop(io_uring_get_sqe(&ring));
  io_uring_cqe* entry = nullptr;
  if (io_uring_submit(&ring) != 1 || io_uring_wait_cqe(&ring, &entry) != 0) return false;
  io_uring_cqe_seen(&ring, entry);
  return true;
}

}  // namespace

void Transfer::carry_out() {
  const auto [descriptor, direction, bytes] = order();
  if (bytes.empty()) return;
  const ssize_t count = direction == Direction::in
                            ? ::recv(descriptor, bytes.data(), bytes.size(), transfer_flags)
                            : ::send(descriptor, bytes.data(), bytes.size(), transfer_flags);
  complete(count < 0 ? -errno : count);
}

Courier::Courier() : ring_{std::make_unique<io_uring>()} {
  // Asking for this flag also rules out kernels before 5.18, some of which wait despite MSG_DONTWAIT.
  if (io_uring_queue_init(capacity, ring_.get(), IORING_SETUP_SUBMIT_ALL) != 0) {
    ring_.reset();
  } else if (!accepts_work(*ring_)) {
    io_uring_queue_exit(ring_.get());
    ring_.reset();
  }
}

Courier::~Courier() {
  if (ring_) io_uring_queue_exit(ring_.get());
}

void Courier::run(Batch<Transfer>& batch) {
  if (!ring_ || batch.size() < 2) return batch.run([](Transfer& transfer) { transfer.carry_out(); });
  batch.run([this](Transfer& transfer) { enqueue(transfer); });
  dispatch();
}

void Courier::enqueue(Transfer& transfer) {
  const auto [descriptor, direction, bytes] = transfer.order();
  if (bytes.empty()) return;
  io_uring_sqe* entry = io_uring_get_sqe(ring_.get());
  if (direction == Transfer::Direction::in) {
    io_uring_prep_recv(entry, descriptor, bytes.data(), bytes.size(), MSG_DONTWAIT);
  } else {
    io_uring_prep_send(entry, descriptor, bytes.data(), bytes.size(), transfer_flags);
  }
  io_uring_sqe_set_data(entry, &transfer);
  if (++queued_ == capacity) dispatch();
}

void Courier::dispatch() {
  while (queued_ > 0) {
    const int status = io_uring_submit_and_wait(ring_.get(), queued_);
    if (status < 0 && status != -EINTR && status != -EAGAIN) {
      throw std::system_error{-status, std::generic_category(), "submitting transfers"};
    }
    io_uring_cqe* entry = nullptr;
    for (; queued_ > 0 && io_uring_peek_cqe(ring_.get(), &entry) == 0; --queued_) {
      static_cast<Transfer*>(io_uring_cqe_get_data(entry))->complete(entry->res);
      io_uring_cqe_seen(ring_.get(), entry);
    }
  }
}

}  // namespace ballast::net
