#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "ballast/core/bulkhead/bulkhead.hpp"
#include "ballast/library/time/clock.hpp"

namespace ballast::detail {

/// Where a calling thread waits. It costs nothing until the thread does.
class Sleeper final : public Waker, Pinned {
 public:
  void wake() noexcept override;

  /// Returns when woken since the last sleep, when `stop` fires, or at `until` in real time.
  void sleep(Instant until, const std::stop_token& stop);

  /// The same in `clock`'s time, for a call with no attempt running: a manual clock skips the wait.
  void idle(const Clock& clock, Instant until, const std::stop_token& stop);

 private:
  std::mutex mutex_;
  std::condition_variable* asleep_on_ = nullptr;
  bool woken_ = false;
};

}  // namespace ballast::detail
