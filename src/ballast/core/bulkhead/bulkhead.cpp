#include "ballast/core/bulkhead/bulkhead.hpp"

#include <limits>
#include <ranges>

namespace ballast {

Bulkhead::Bulkhead(const BulkheadSettings& settings, Duration call_timeout)
    : limit_{std::numeric_limits<std::uint32_t>::max()},
      max_queue_{settings.max_queue},
      max_wait_{settings.max_wait},
      adaptive_{settings.enabled && !settings.limit.fixed ? std::make_unique<AdaptiveLimit>(call_timeout)
                                                          : nullptr} {
  refuse(flaws_in(settings));
  if (settings.enabled) limit_ = adaptive_ ? adaptive_->limit() : *settings.limit.fixed;
}

[[gnu::noinline]] void Bulkhead::observe(const LoadSample& sample, Instant now) {
  if (!adaptive_) return;
  const std::scoped_lock lock{mutex_};
  adaptive_->observe(sample, in_use_, now);
  limit_ = adaptive_->limit();
  serve_queue();
}

[[gnu::cold, gnu::noinline]] void Bulkhead::hand_over() {
  const std::scoped_lock lock{mutex_};
  serve_queue();
}

void Bulkhead::serve_queue() {
  for (const Line& line : lines_ | std::views::reverse) {
    while (Waiter* waiter = newest_first_ ? line.last : line.first) {
      if (!occupy(waiter->priority_)) return;
      unlink(*waiter, Waiter::State::granted);
      waiter->waker_.wake();
    }
  }
}

bool Bulkhead::make_room_for(Priority priority) {
  if (waiting_ < max_queue_) return true;
  for (const Line& line : lines_ | std::views::take(std::to_underlying(priority))) {
    if (Waiter* lesser = line.first) {
      unlink(*lesser, Waiter::State::outside);
      lesser->waker_.wake();
      return true;
    }
  }
  return false;
}

void Bulkhead::link(Waiter& waiter) {
  Line& line = lines_.at(std::to_underlying(waiter.priority_));
  waiter.state_ = Waiter::State::queued;
  waiter.ahead_ = line.last;
  (line.last != nullptr ? line.last->behind_ : line.first) = &waiter;
  line.last = &waiter;
  ++waiting_;
}

void Bulkhead::unlink(Waiter& waiter, Waiter::State state) {
  Line& line = lines_.at(std::to_underlying(waiter.priority_));
  (waiter.ahead_ != nullptr ? waiter.ahead_->behind_ : line.first) = waiter.behind_;
  (waiter.behind_ != nullptr ? waiter.behind_->ahead_ : line.last) = waiter.ahead_;
  waiter.state_ = state;
  if (--waiting_ == 0) newest_first_ = false;
}

Bulkhead::Waiter::Waiter(Bulkhead& bulkhead, Waker& waker, Instant now, Priority priority)
    : bulkhead_{bulkhead}, waker_{waker}, joined_{now}, priority_{priority} {
  const std::scoped_lock lock{bulkhead_.mutex_};
  if (!bulkhead_.make_room_for(priority)) return;
  bulkhead_.link(*this);
  bulkhead_.serve_queue();
}

Bulkhead::Waiter::~Waiter() {
  const std::scoped_lock lock{bulkhead_.mutex_};
  if (state_ == State::queued) bulkhead_.unlink(*this, State::outside);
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

Instant Bulkhead::Waiter::gives_up() const {
  const std::scoped_lock lock{bulkhead_.mutex_};
  return state_ == State::outside ? joined_ : after(joined_, bulkhead_.max_wait_);
}

void Bulkhead::Waiter::give_up() {
  const std::scoped_lock lock{bulkhead_.mutex_};
  if (state_ != State::queued) return;
  bulkhead_.newest_first_ = true;
  bulkhead_.unlink(*this, State::outside);
}

}  // namespace ballast
