#pragma once

#include "ballast/net/loop.hpp"

namespace ballast::net {

/// Wakes a watcher for as long as a descriptor is ready, and leaves it to read the loop's clock. Destroy it
/// before the descriptor is closed.
class Poll : Pinned {
 public:
  Poll(Loop& loop, int descriptor, Watcher& watcher)
      : watcher_{watcher}, handle_{make_handle(uv_poll_init, loop.native(), this, descriptor)} {}

  /// `events` is a set of `uv_poll_event`. Only a change costs a system call.
  void watch(int events) {
    if (events == watched_ || failed_) return;
    watched_ = events;
    uv_poll_start(handle_.get(), events, &deliver);
  }

  /// Ends it for good, so that another can watch the descriptor.
  void close() {
    handle_.reset();
    failed_ = true;
  }

  /// Whether the last wake was for this event.
  [[nodiscard]] bool is(uv_poll_event event) const { return (ready_ & event) != 0; }

  /// The descriptor has an error, and no further wake will come.
  [[nodiscard]] bool failed() const { return failed_; }

 private:
  static void deliver(uv_poll_t* handle, int status, int events) {
    auto& self = *static_cast<Poll*>(handle->data);
    self.ready_ = events;
    self.failed_ = status < 0;

    self.watcher_.wake();
  }

  Watcher& watcher_;
  Handle<uv_poll_t> handle_;
  int watched_ = 0;
  int ready_ = 0;
  bool failed_ = false;
};

}  // namespace ballast::net
