#include "ballast/library/time/clock.hpp"

namespace ballast {

std::unique_ptr<detail::Alarm> Clock::alarm(Instant due, std::function<void()> action) const {
  if (due == never) return nullptr;
  if (due <= now()) {
    action();
    return nullptr;
  }
  detail::Alarms& alarms = manual_ ? manual_->alarms : detail::Alarms::real();
  auto alarm = std::make_unique<detail::Alarm>(alarms, due, std::move(action));
  if (manual_) alarms.ring(now());  // another thread may have just advanced the clock
  return alarm;
}

void Clock::skip_to(Instant time) const {
  Instant was = now();
  while (was < time && !manual_->time.compare_exchange_weak(was, time)) {
  }
  manual_->alarms.ring(now());
}

void ManualClock::advance(Duration span) const {
  Instant was = now();
  while (!manual_->time.compare_exchange_weak(was, after(was, span))) {
  }
  manual_->alarms.ring(now());
}

}  // namespace ballast
