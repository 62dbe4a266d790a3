#include "ballast/core/rate_limit/sliding_window.hpp"

#include <algorithm>

namespace ballast {
namespace {
constexpr int groups_per_span = 100;
}

SlidingWindow::SlidingWindow(Rate rate)
    : limit_{static_cast<std::uint64_t>(
          checked(RateLimitSettings{.rate = rate, .algorithm = RateAlgorithm::sliding_window}).rate->calls)},
      span_{rate.per} {}

[[gnu::noinline]] Turn SlidingWindow::acquire(Instant now, Priority priority) {
  const std::scoped_lock lock{mutex_};
  auto oldest = groups_.begin();
  for (; oldest != groups_.end() && oldest->leaves <= now; ++oldest) admitted_ -= oldest->calls;
  groups_.erase(groups_.begin(), oldest);
  if (admitted_ >= room_for(priority, limit_))
    return {.granted = false, .wait = between(now, groups_.front().leaves)};

  if (groups_.empty() || now >= groups_.back().closes) {
    groups_.push_back({.closes = after(now, span_ / groups_per_span), .leaves = now, .calls = 0});
  }
  Group& newest = groups_.back();
  newest.leaves = std::max(newest.leaves, after(now, span_));
  ++newest.calls;
  ++admitted_;
  return {};
}

double SlidingWindow::used(Instant now) {
  const std::scoped_lock lock{mutex_};
  std::uint64_t calls = 0;
  for (const Group& group : groups_) calls += group.leaves > now ? group.calls : 0;
  return static_cast<double>(calls);
}

void SlidingWindow::use_up(double calls, Instant now) {
  admitted_ = std::min(static_cast<std::uint64_t>(calls), limit_);
  groups_ = {{.closes = now, .leaves = after(now, span_), .calls = admitted_}};
}

void SlidingWindow::take_over(SlidingWindow& earlier) {
  const std::scoped_lock lock{earlier.mutex_};
  groups_ = earlier.groups_;
  admitted_ = earlier.admitted_;
  for (Group& group : groups_) {
    group.leaves = after(group.leaves - earlier.span_, span_);
    group.closes = std::min(group.closes, group.leaves);
  }
}

bool SlidingWindow::is_rested(Instant now) {
  const std::scoped_lock lock{mutex_};
  return groups_.empty() || groups_.back().leaves <= now;
}

}  // namespace ballast
