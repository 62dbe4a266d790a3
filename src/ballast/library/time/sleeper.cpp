#include "ballast/library/time/sleeper.hpp"

#include <memory>
#include <utility>

namespace ballast::detail {

void Sleeper::wake() noexcept {
  const std::scoped_lock lock{mutex_};
  woken_ = true;
  if (asleep_on_ != nullptr) asleep_on_->notify_one();
}

void Sleeper::sleep(Instant until, const std::stop_token& stop) {
  const std::stop_callback on_stop{stop, [this] { wake(); }};
  std::condition_variable bell;
  std::unique_lock lock{mutex_};
  // The wait is a cancellation point, so it may end by unwinding.
  const auto forget_bell = [](Sleeper* sleeper) { sleeper->asleep_on_ = nullptr; };
  const std::unique_ptr<Sleeper, decltype(forget_bell)> asleep{this};
  asleep_on_ = &bell;
  bell.wait_until(lock, until, [this] { return std::exchange(woken_, false); });
}

[[gnu::noinline]] void Sleeper::idle(const Clock& clock, Instant until, const std::stop_token& stop) {
  if (!clock.is_manual() || until == never) {
    sleep(until, stop);
    return;
  }
  std::unique_lock lock{mutex_};
  if (std::exchange(woken_, false)) return;
  lock.unlock();
  clock.skip_to(until);
}

}  // namespace ballast::detail
