#include "ballast/core/bulkhead/bulkhead.hpp"

#include <limits>

namespace ballast {

Bulkhead::Bulkhead(const BulkheadSettings& settings)
    : limit_{settings.enabled ? checked(settings).limit : std::numeric_limits<std::uint32_t>::max()},
      max_queue_{settings.max_queue},
      max_wait_{settings.max_wait} {}

[[gnu::cold, gnu::noinline]] void Bulkhead::serve_queue() {
  while (first_ != nullptr && occupy()) {
    Waiter& waiter = *first_;
    unlink(waiter);
    waiter.state_ = Waiter::State::granted;
    waiter.waker_.wake();
  }
}

void Bulkhead::link(Waiter& waiter) {
  waiter.state_ = Waiter::State::queued;
  waiter.ahead_ = last_;
  (last_ != nullptr ? last_->behind_ : first_) = &waiter;
  last_ = &waiter;
  ++waiting_;
}

void Bulkhead::unlink(Waiter& waiter) {
  (waiter.ahead_ != nullptr ? waiter.ahead_->behind_ : first_) = waiter.behind_;
  (waiter.behind_ != nullptr ? waiter.behind_->ahead_ : last_) = waiter.ahead_;
  --waiting_;
}

[[gnu::cold, gnu::noinline]] Bulkhead::Waiter::Waiter(Bulkhead& bulkhead, Waker& waker, Instant now)
    : bulkhead_{bulkhead}, waker_{waker}, gives_up_{now} {
  const std::scoped_lock lock{bulkhead_.mutex_};
  if (bulkhead_.waiting_ >= bulkhead_.max_queue_) return;
  gives_up_ = after(now, bulkhead_.max_wait_);
  bulkhead_.link(*this);
  bulkhead_.serve_queue();
}

[[gnu::noinline]] Bulkhead::Waiter::~Waiter() {
  const std::scoped_lock lock{bulkhead_.mutex_};
  if (state_ == State::queued) bulkhead_.unlink(*this);
  if (state_ == State::granted) {
    --bulkhead_.in_use_;
    bulkhead_.serve_queue();
  }
}

Bulkhead::Permit Bulkhead::Waiter::take() {
  const std::scoped_lock lock{bulkhead_.mutex_};
  if (state_ != State::granted) return {};
  state_ = State::outside;
  return Permit{&bulkhead_};
}

}  // namespace ballast
