#pragma once

#include <utility>

#include <sys/socket.h>

#include "ballast/net/timer.hpp"

namespace ballast::net {

/// While it lasts, the kernel lets a socket's input pile up before it reports any, so that the middle of a
/// large body moves in a few large steps. If the peer is slow, what has come is reported after a short time.
class LowWater final : Watcher, Pinned {
 public:
  static constexpr int mark = 128 * 1024;

  /// Destroy it before the descriptor is closed.
  LowWater(Loop& loop, int descriptor) : loop_{loop}, timer_{loop, *this}, descriptor_{descriptor} {}
  ~LowWater() { set(1); }

  /// Call it after each large read.
  void raise() {
    set(mark);
    timer_.set(after(loop_.now(), std::chrono::milliseconds{20}));
  }

 private:
  void wake() override { set(1); }

  void set(int bytes) {
    if (std::exchange(bytes_, bytes) != bytes)
      ::setsockopt(descriptor_, SOL_SOCKET, SO_RCVLOWAT, &bytes, sizeof bytes);
  }

  Loop& loop_;
  Timer timer_;
  int descriptor_;
  int bytes_ = 1;
};

}  // namespace ballast::net
