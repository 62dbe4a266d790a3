#pragma once

#include "ballast/net/loop.hpp"

namespace ballast::net {

/// Wakes a watcher each time that the process gets a signal.
class Signal : Pinned {
 public:
  Signal(Loop& loop, int number, Watcher& watcher)
      : loop_{loop}, watcher_{watcher}, handle_{make_handle(uv_signal_init, loop.native(), this)} {
    check(uv_signal_start(handle_.get(), &deliver, number), "handling a signal");
  }

 private:
  static void deliver(uv_signal_t* handle, int /*number*/) {
    auto& self = *static_cast<Signal*>(handle->data);
    self.loop_.read_clock();
    self.watcher_.wake();
  }

  Loop& loop_;
  Watcher& watcher_;
  Handle<uv_signal_t> handle_;
};

}  // namespace ballast::net
