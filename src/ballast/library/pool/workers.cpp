#include "ballast/library/pool/workers.hpp"

#include <stdexcept>
#include <system_error>
#include <thread>

namespace ballast::detail {

Workers::Workers(std::size_t limit) : limit_{limit} {
  if (limit == 0) throw std::invalid_argument{"a thread pool needs at least one thread"};
}

std::expected<void, Reason> Workers::start(Job job) {
  std::unique_lock lock{mutex_};
  if (closed_) return std::unexpected{Reason::out_of_resources};
  if (busy_ == limit_) return std::unexpected{Reason::bulkhead_full};
  if (busy_ == threads_) {
    try {
      std::thread{&Workers::serve, shared_from_this()}.detach();
    } catch (const std::system_error&) {
      return std::unexpected{Reason::out_of_resources};
    }
    ++threads_;
  }
  handed_over_.push_back(std::move(job));
  ++busy_;
  lock.unlock();
  news_.notify_one();
  return {};
}

void Workers::close() {
  const std::scoped_lock lock{mutex_};
  closed_ = true;
  news_.notify_all();
}

std::size_t Workers::busy() {
  const std::scoped_lock lock{mutex_};
  return busy_;
}

void Workers::serve() {
  while (true) {
    std::unique_lock lock{mutex_};
    news_.wait(lock, [this] { return closed_ || !handed_over_.empty(); });
    if (handed_over_.empty()) return;
    const Job job = std::move(handed_over_.front());
    handed_over_.pop_front();
    lock.unlock();
    job.work();
    lock.lock();
    --busy_;
    lock.unlock();
    job.announce();
  }
}

}  // namespace ballast::detail
