#pragma once

#include "ballast/net/loop.hpp"

namespace ballast::net {

/// Wakes a watcher at a given time, or up to about a millisecond later.
///
/// If the loop was held up past that time, the sockets are looked at first, for what came in time.
///
/// Most timeouts are put off again and again and never expire. Putting one off is a single store: the
/// timer goes off at the old time, and only then is it set again.
class Timer : Pinned {
 public:
  Timer(Loop& loop, Watcher& watcher);

  /// Replaces the time set before. `never` clears it.
  void set(Instant due) {
    due_ = due;
    if (due < armed_for_) arm();
  }

 private:
  void arm();
  void go_off();

  Loop& loop_;
  Watcher& watcher_;
  Handle<uv_timer_t> handle_;
  Instant due_ = never;
  Instant armed_for_ = never;
  Instant excused_ = never;  // the time for which it has already let the sockets go first
};

}  // namespace ballast::net
