#include "ballast/core/bulkhead/bulkhead.hpp"

#include <algorithm>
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

[[gnu::noinline]] Bulkhead::Permit Bulkhead::demand(Priority priority, Instant now) {
  if (Permit permit = try_acquire(priority); permit || (!adaptive_ && waiting_ == 0)) return permit;
  const std::scoped_lock lock{mutex_};
  const auto overtake_lesser = [this, priority] {
    const bool next = std::ranges::none_of(lines_ | std::views::drop(std::to_underlying(priority)),
                                           [](const Line& line) { return line.first != nullptr; });
    return Permit{next && occupy(priority) ? this : nullptr};
  };
  if (Permit permit = overtake_lesser(); permit || !adaptive_) return permit;
  adaptive_->note_shortage(now);
  follow_adaptive_limit();
  return overtake_lesser();
}

[[gnu::noinline]] void Bulkhead::observe(const LoadSample& sample, Instant now) {
  if (!adaptive_) return;
  const std::scoped_lock lock{mutex_};
  adaptive_->observe(sample, in_use_, now);
  follow_adaptive_limit();
}

bool Bulkhead::become_like(const Bulkhead& model) {
  if ((adaptive_ == nullptr) != (model.adaptive_ == nullptr)) return false;
  const std::scoped_lock lock{mutex_};
  max_queue_ = model.max_queue_;
  max_wait_ = model.max_wait_.load();
  if (adaptive_) {
    adaptive_->take_timeout_of(*model.adaptive_);
  } else {
    limit_ = model.limit_.load();
  }
  serve_queue();
  return true;
}

void Bulkhead::follow_adaptive_limit() {
  if (limit_ == adaptive_->limit()) return;
  limit_ = adaptive_->limit();
  serve_queue();
}

[[gnu::cold, gnu::noinline]] void Bulkhead::hand_over() {
  const std::scoped_lock lock{mutex_};
  serve_queue();
}

void Bulkhead::serve_queue() {
  for (const Line& line : lines_ | std::views::reverse) {
    while (Waiter* waiter = line.newest_first ? line.last : line.first) {
      if (!occupy(waiter->priority_)) return;
      unlink(*waiter, Waiter::State::granted);
      waiter->waker_.wake();
    }
  }
}

bool Bulkhead::make_room_for(Priority priority) {
  if (waiting_ < max_queue_) return true;
  const auto below = lines_ | std::views::take(std::to_underlying(priority));
  auto* const lowest = std::ranges::find_if(below, [](const Line& line) { return line.first != nullptr; });
  if (lowest == below.end()) return false;
  Waiter& lesser = *lowest->first;
  unlink(lesser, Waiter::State::outside);
  lesser.waker_.wake();
  return true;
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
  if (line.first == nullptr) line.newest_first = false;
  --waiting_;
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
  // A waiter with others ahead was only in a hurry, which is no reason to reorder them.
  if (ahead_ == nullptr) bulkhead_.lines_.at(std::to_underlying(priority_)).newest_first = true;
  bulkhead_.unlink(*this, State::outside);
}

}  // namespace ballast
