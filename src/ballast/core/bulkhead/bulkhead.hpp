#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

#include "ballast/core/bulkhead/adaptive_limit.hpp"
#include "ballast/core/pinned.hpp"
#include "ballast/core/priority.hpp"
#include "ballast/core/settings.hpp"

namespace ballast {

/// How the core tells a driver that something it waits for has happened.
class Waker {
 public:
  /// Runs on any thread, with a lock of the core held: it must only signal or post, and not call back.
  virtual void wake() noexcept = 0;

 protected:
  ~Waker() = default;
};

struct BulkheadStatus {
  std::uint32_t limit = 0;
  std::uint32_t in_use = 0;
  std::uint32_t waiting = 0;

  [[nodiscard]] std::uint32_t free_permits() const { return limit > in_use ? limit - in_use : 0; }
};

/// Limits how many calls run at once, with a bounded queue. Thread-safe.
///
/// Sheddable calls leave the last quarter of the permits to the others. The queue serves higher priorities
/// first, and within one the oldest. Once the oldest has given up it serves the newest, until none of that
/// priority is left: under overload the oldest have the least time left to use a permit.
class Bulkhead : Pinned {
  struct Release {
    void operator()(Bulkhead* bulkhead) const { bulkhead->release(); }
  };

 public:
  /// A place inside the bulkhead, given back when it is reset or destroyed. Empty, it is a refusal.
  using Permit = std::unique_ptr<Bulkhead, Release>;

  /// A place in the queue. Destroying it leaves the queue, and passes on a permit that came too late.
  class Waiter : Pinned {
   public:
    /// Joins the queue if it has room, or a waiter of lower priority to put out. `waker` is woken when a
    /// permit is ready, perhaps at once, or when this waiter is put out.
    Waiter(Bulkhead& bulkhead, Waker& waker, Instant now, Priority priority = Priority::normal);
    ~Waiter();

    /// The permit, once it is ready.
    [[nodiscard]] Permit take();

    /// When to stop waiting. Outside the queue, that is at once.
    [[nodiscard]] Instant gives_up() const;

    /// Leaves the queue for lack of time.
    void give_up();

   private:
    friend Bulkhead;
    enum class State : std::uint8_t { outside, queued, granted };

    Bulkhead& bulkhead_;
    Waker& waker_;
    const Instant joined_;
    const Priority priority_;
    State state_ = State::outside;
    Waiter* ahead_ = nullptr;
    Waiter* behind_ = nullptr;
  };

  /// An adaptive limit keeps latency well within `call_timeout`.
  explicit Bulkhead(const BulkheadSettings& settings, Duration call_timeout = std::chrono::seconds{10});

  /// Never overtakes a waiter.
  [[nodiscard]] Permit try_acquire(Priority priority = Priority::normal) {
    return Permit{waiting_ == 0 && occupy(priority) ? this : nullptr};
  }

  /// Like `try_acquire`, but it overtakes waiters of lower priority, and an adaptive limit hears of a
  /// shortage and may make room.
  [[nodiscard]] Permit demand(Priority priority, Instant now);

  [[nodiscard]] bool has_queue() const { return max_wait_.load() > Duration::zero(); }

  /// Takes on the settings of `model`, and keeps its own permits, queue and what it has learned. Returns
  /// false, and changes nothing, if only one of the two is adaptive.
  [[nodiscard]] bool become_like(const Bulkhead& model);

  /// Teaches an adaptive limit. Call it while the attempt's permit is still held.
  void observe(const LoadSample& sample, Instant now);

  [[nodiscard]] BulkheadStatus status() const {
    return {.limit = limit_, .in_use = in_use_, .waiting = waiting_};
  }

 private:
  struct Line {
    Waiter* first = nullptr;
    Waiter* last = nullptr;
    bool newest_first = false;
  };

  bool occupy(Priority priority) {
    const std::uint32_t room = room_for(priority, limit_.load(std::memory_order_relaxed));
    std::uint32_t used = in_use_.load();
    while (used < room) {
      if (in_use_.compare_exchange_weak(used, used + 1)) return true;
    }
    return false;
  }

  // A waiter counts itself and then looks for room; a releaser makes room and then looks for waiters.
  // Both are sequentially consistent, so one of the two always sees the other.
  void release() {
    --in_use_;
    if (waiting_ > 0) [[unlikely]]
      hand_over();
  }
  void hand_over();

  // These need the mutex.
  void follow_adaptive_limit();
  void serve_queue();
  bool make_room_for(Priority priority);
  void link(Waiter& waiter);
  void unlink(Waiter& waiter, Waiter::State state);

  std::atomic<std::uint32_t> in_use_{0};
  std::atomic<std::uint32_t> waiting_{0};
  std::atomic<std::uint32_t> limit_;
  std::uint32_t max_queue_;
  std::atomic<Duration> max_wait_;
  const std::unique_ptr<AdaptiveLimit> adaptive_;
  mutable std::mutex mutex_;
  std::array<Line, priority_names.size()> lines_{};
};

}  // namespace ballast
