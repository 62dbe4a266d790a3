#include "ballast/library/time/alarms.hpp"

#include <memory>
#include <thread>

namespace ballast::detail {

Alarms& Alarms::real() {
  // Never destroyed, because calls may go on while the process exits.
  static Alarms* const instance = [] {
    auto alarms = std::make_unique<Alarms>();
    std::thread{&Alarms::keep_watch, alarms.get()}.detach();
    return alarms.release();
  }();
  return *instance;
}

void Alarms::ring(Instant now) {
  while (true) {
    std::unique_lock lock{mutex_};
    if (actions_.empty() || actions_.begin()->first.first > now) return;
    const auto due = actions_.extract(actions_.begin());
    lock.unlock();
    due.mapped()();
  }
}

std::size_t Alarms::pending() {
  const std::scoped_lock lock{mutex_};
  return actions_.size();
}

void Alarms::keep_watch() {
  while (true) {
    const Instant now = std::chrono::steady_clock::now();
    ring(now);
    std::unique_lock lock{mutex_};
    // Keeping a withdrawn alarm's time spares the next, later alarm the cost of waking this thread.
    if (watch_ends_ <= now) watch_ends_ = never;
    if (!actions_.empty()) watch_ends_ = std::min(watch_ends_, actions_.begin()->first.first);
    sooner_.wait_until(lock, Instant{watch_ends_});
  }
}

Alarm::Alarm(Alarms& alarms, Instant due, std::function<void()> action) : alarms_{alarms} {
  const std::scoped_lock lock{alarms_.mutex_};
  key_ = {due, ++alarms_.serial_};
  alarms_.actions_.emplace(key_, std::move(action));
  if (due < alarms_.watch_ends_) {
    alarms_.watch_ends_ = due;
    alarms_.sooner_.notify_one();
  }
}

Alarm::~Alarm() {
  const std::scoped_lock lock{alarms_.mutex_};
  alarms_.actions_.erase(key_);
}

}  // namespace ballast::detail
