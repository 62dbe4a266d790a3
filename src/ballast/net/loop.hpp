#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <vector>

#include "ballast/core/pinned.hpp"
#include "ballast/core/time.hpp"
#include "ballast/net/courier.hpp"
#include "ballast/net/handle.hpp"
#include "ballast/net/watcher.hpp"

namespace ballast::net {

class Bell;

/// One thread's events. Everything made with a loop is used on that thread, and destroyed before the loop.
///
/// Each turn reads every ready socket, then handles what was read, and then sends. Entering the kernel costs
/// as much as handling a request, so doing the three in batches is much cheaper than interleaving them.
class Loop : Pinned {
 public:
  Loop();
  ~Loop();

  /// Runs until `stop`, and always on the same thread.
  void run();
  void stop();

  /// Has `task` run on the loop's thread. Thread-safe.
  void post(std::move_only_function<void()> task);

  /// When the event now being handled was taken up.
  [[nodiscard]] Instant now() const { return now_; }
  Instant read_clock() { return now_ = std::chrono::steady_clock::now(); }

  [[nodiscard]] Courier& courier() { return courier_; }
  [[nodiscard]] Batch<Transfer>& reads() { return reads_; }
  [[nodiscard]] Batch<Watcher>& news() { return news_; }
  [[nodiscard]] Batch<Transfer>& sends() { return sends_; }
  /// Runs the batches early if they are large, because each entry holds a buffer. A `bulky` read gains little
  /// from sharing a system call, and much from being passed on while it is still in the cache.
  void limit_batches(bool bulky) {
    if (bulky || news_.size() >= Courier::capacity) run_batches();
  }

  [[nodiscard]] uv_loop_t* native() { return &loop_; }

 private:
  friend Bell;

  void run_in_ring();
  void run_in_libuv();
  void handle_news();
  void run_batches();

  void answer_other_threads();
  Bell* next_bell();

  uv_loop_t loop_{};
  Instant now_;
  bool stopping_ = false;
  Batch<Transfer> reads_;
  Batch<Watcher> news_;
  Batch<Transfer> sends_;
  Courier courier_;
  Handle<uv_prepare_t> before_waiting_;
  Handle<uv_check_t> after_waiting_;
  Handle<uv_async_t> nudge_;

  std::mutex mutex_;
  std::vector<std::move_only_function<void()>> tasks_;
  std::deque<Bell*> bells_;
};

/// Lets another thread wake a watcher. Its owner must make sure that no ring overlaps its destruction.
class Bell : Pinned {
 public:
  Bell(Loop& loop, Watcher& watcher) : loop_{loop}, watcher_{watcher} {}
  ~Bell() {
    if (has_rung_) silence();
  }

  void ring();

 private:
  friend Loop;

  void silence();

  Loop& loop_;
  Watcher& watcher_;
  bool has_rung_ = false;
};

}  // namespace ballast::net
