#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

#include "ballast/core/pinned.hpp"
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

/// Limits how many calls run at once, with a bounded first-come queue. Thread-safe.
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
    /// Joins the queue if it has room. `waker` is woken when a permit is ready, perhaps at once.
    Waiter(Bulkhead& bulkhead, Waker& waker, Instant now);
    ~Waiter();

    /// The permit, once it is ready.
    [[nodiscard]] Permit take();

    /// When to stop waiting. If the queue was full, that is at once.
    [[nodiscard]] Instant gives_up() const { return gives_up_; }

   private:
    friend Bulkhead;
    enum class State : std::uint8_t { outside, queued, granted };

    Bulkhead& bulkhead_;
    Waker& waker_;
    Instant gives_up_;
    State state_ = State::outside;
    Waiter* ahead_ = nullptr;
    Waiter* behind_ = nullptr;
  };

  explicit Bulkhead(const BulkheadSettings& settings);

  /// Never overtakes a waiter.
  [[nodiscard]] Permit try_acquire() { return Permit{waiting_ == 0 && occupy() ? this : nullptr}; }

  [[nodiscard]] bool has_queue() const { return max_wait_ > Duration::zero(); }

  [[nodiscard]] BulkheadStatus status() const {
    return {.limit = limit_, .in_use = in_use_, .waiting = waiting_};
  }

 private:
  bool occupy() {
    std::uint32_t used = in_use_.load();
    while (used < limit_) {
      if (in_use_.compare_exchange_weak(used, used + 1)) return true;
    }
    return false;
  }

  // A waiter counts itself and then looks for room; a releaser makes room and then looks for waiters.
  // Both are sequentially consistent, so one of the two always sees the other.
  void release() {
    --in_use_;
    if (waiting_ > 0) [[unlikely]] {
      const std::scoped_lock lock{mutex_};
      serve_queue();
    }
  }

  // These need the mutex.
  void serve_queue();
  void link(Waiter& waiter);
  void unlink(Waiter& waiter);

  std::atomic<std::uint32_t> in_use_{0};
  std::atomic<std::uint32_t> waiting_{0};
  const std::uint32_t limit_;
  const std::uint32_t max_queue_;
  const Duration max_wait_;
  std::mutex mutex_;
  Waiter* first_ = nullptr;
  Waiter* last_ = nullptr;
};

}  // namespace ballast
