#pragma once

#include <utility>

#include "ballast/core/time.hpp"

namespace ballast::sidecar {

/// When to ask the store again about something that another process will change.
class Polling {
 public:
  void put_off(Instant now) {
    due_ = after(now, pause_);
    pause_ = std::min<Duration>(2 * pause_, std::chrono::milliseconds{200});
  }
  /// Whether it is time, in which case nothing is due until it is put off again.
  [[nodiscard]] bool take_turn(Instant now) { return now >= due_ && std::exchange(due_, never) != never; }
  [[nodiscard]] Instant due() const { return due_; }

 private:
  Instant due_ = Instant::min();
  Duration pause_ = std::chrono::milliseconds{5};
};

}  // namespace ballast::sidecar
