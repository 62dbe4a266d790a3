#include "ballast/net/courier.hpp"

#include <bit>
#include <cerrno>

#include <poll.h>

#include "ballast/net/ring.hpp"

namespace ballast::net {
namespace {

// What a completion belongs to. A transfer is tagged with its address, which is even.
constexpr std::uint64_t tag_of_cancellation = 1;
constexpr std::uint64_t tag_of_other_events = 3;
constexpr std::uint64_t tag_of_first_slot = 5;

constexpr std::uint64_t tag_of_slot(std::size_t slot) { return tag_of_first_slot + (2 * slot); }
constexpr std::size_t slot_of(std::uint64_t tag) { return (tag - tag_of_first_slot) / 2; }

}  // namespace

Courier::Courier() = default;

Courier::~Courier() = default;

bool Courier::open(int other_events) {
  other_events_ = other_events;
  if (!ring_) ring_ = Ring::open(capacity, tray_size);
  return is_open();
}

void Courier::run(Batch<Transfer>& batch) {
  if (!ring_ || batch.size() == 0) return batch.run([](Transfer& transfer) { transfer.carry_out(); });
  enqueue_standing_orders();
  batch.run([this](Transfer& transfer) { enqueue(transfer); });
  dispatch(0);
}

void Courier::wait(int milliseconds) {
  const bool has_orders = starting_.size() + cancelled_slots_.size() > 0;  // which may deliver on the way
  enqueue_standing_orders();
  dispatch(has_orders || others_ == Others::ready ? 0 : milliseconds);
}

void Courier::catch_up() {
  constexpr std::size_t fewest_at_once = 16;
  for (std::size_t left = (slots_.size() / fewest_at_once) + 1; left > 0 && ring_->has_backlog(); --left)
    dispatch(0);
}

bool Courier::take_other_events() {
  if (others_ != Others::ready) return false;
  others_ = Others::unwatched;
  return true;
}

/// This runs completions, so it follows each entry and never comes between an order and its entry.
void Courier::make_room() {
  while (ring_->is_full()) dispatch(0);
}

void Courier::enqueue(Transfer& transfer) {
  const auto [descriptor, direction, bytes] = transfer.order();
  if (bytes.empty()) return;
  io_uring_sqe& entry = ring_->next_entry();
  if (direction == Transfer::Direction::in) {
    io_uring_prep_recv(&entry, descriptor, bytes.data(), bytes.size(), MSG_DONTWAIT);
  } else {
    io_uring_prep_send(&entry, descriptor, bytes.data(), bytes.size(), Transfer::flags);
  }
  io_uring_sqe_set_data(&entry, &transfer);
  ++transfers_;
  make_room();
}

void Courier::enqueue(Subscription& subscription) {
  io_uring_sqe& entry = ring_->next_entry();
  if (free_slots_.empty()) {
    free_slots_.push_back(slots_.size());
    slots_.emplace_back();
  }
  subscription.slot_ = free_slots_.back();
  free_slots_.pop_back();
  slots_[subscription.slot_] = &subscription;
  io_uring_prep_recv_multishot(&entry, subscription.descriptor_, nullptr, 0, 0);
  entry.flags |= IOSQE_BUFFER_SELECT;
  entry.buf_group = Ring::tray_group;
  entry.user_data = tag_of_slot(subscription.slot_);
  make_room();
}

void Courier::enqueue_standing_orders() {
  while (!cancelled_slots_.empty()) {
    io_uring_sqe& entry = ring_->next_entry();
    io_uring_prep_cancel64(&entry, tag_of_slot(cancelled_slots_.back()), 0);
    entry.user_data = tag_of_cancellation;
    cancelled_slots_.pop_back();
    make_room();
  }
  starting_.run([this](Subscription& subscription) { enqueue(subscription); });
  if (others_ != Others::unwatched) return;
  io_uring_sqe& entry = ring_->next_entry();
  io_uring_prep_poll_add(&entry, other_events_, POLLIN);
  entry.user_data = tag_of_other_events;
  others_ = Others::watched;
  make_room();
}

void Courier::dispatch(int milliseconds) {
  do {
    ring_->enter(milliseconds);
    ring_->preview([this](const io_uring_cqe& completion) { prefetch_owner(completion.user_data); });
    ring_->harvest(
        [this](const io_uring_cqe& completion, std::string_view bytes) { take(completion, bytes); });
  } while (transfers_ > 0);
}

void Courier::prefetch_owner(std::uint64_t tag) const {
  if (tag % 2 == 0) {
    prefetch_around<0, 384>(std::bit_cast<const Transfer*>(tag));
  } else if (tag >= tag_of_first_slot) {
    prefetch_around<192, 256>(slots_[slot_of(tag)]);
  }
}

void Courier::take(const io_uring_cqe& completion, std::string_view bytes) {
  const std::uint64_t tag = completion.user_data;
  if (tag % 2 == 0) {
    --transfers_;
    static_cast<Transfer*>(io_uring_cqe_get_data(&completion))->complete(completion.res);
  } else if (tag >= tag_of_first_slot) {
    deliver(slot_of(tag), completion, bytes);
  } else if (tag == tag_of_other_events) {
    others_ = Others::ready;
  }
}

void Courier::deliver(std::size_t slot, const io_uring_cqe& completion, std::string_view bytes) {
  Subscription* const subscription = slots_[slot];
  const bool is_last = (completion.flags & IORING_CQE_F_MORE) == 0;
  if (is_last) free_slots_.push_back(slot);
  // A cancellation can miss a receive that is at work.
  if (!is_last && (subscription == nullptr || subscription->stopping_)) cancelled_slots_.push_back(slot);
  if (subscription == nullptr) return;
  if (is_last) {
    subscription->slot_ = Subscription::no_slot;
    subscription->stopping_ = false;
  }
  bytes.copy(subscription->reader_.order().bytes.data(), bytes.size());
  const bool has_lapsed = completion.res == -ECANCELED || completion.res == -ENOBUFS;
  subscription->reader_.complete(has_lapsed ? -EAGAIN : completion.res);
}

}  // namespace ballast::net
