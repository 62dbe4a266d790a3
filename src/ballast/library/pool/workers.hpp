#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <expected>
#include <functional>
#include <memory>
#include <mutex>

#include "ballast/core/pinned.hpp"
#include "ballast/core/reason.hpp"

namespace ballast::detail {

/// A bounded set of threads that takes a job only if one of them is free for it. Thread-safe.
class Workers : public std::enable_shared_from_this<Workers>, Pinned {
 public:
  struct Job {
    std::function<void()> work;
    /// Runs once the thread counts as free, so that whoever learns of the end can use it again.
    std::function<void()> announce;
  };

  explicit Workers(std::size_t limit);

  [[nodiscard]] std::expected<void, Reason> start(Job job);
  /// Refuses further jobs. Each thread ends when it has none, and nobody waits for that.
  void close();
  [[nodiscard]] std::size_t busy();

 private:
  void serve();

  const std::size_t limit_;
  std::mutex mutex_;
  std::condition_variable news_;
  std::deque<Job> handed_over_;  // never more than there are free threads
  std::size_t threads_ = 0;
  std::size_t busy_ = 0;
  bool closed_ = false;
};

}  // namespace ballast::detail
