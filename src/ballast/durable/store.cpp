#include "ballast/durable/store.hpp"

#include <algorithm>

namespace ballast::durable {
namespace {

constexpr Duration retry_every = std::chrono::milliseconds{200};
/// Of the steps that wait or are owed. Past it, only those that record what has happened are taken.
constexpr std::size_t most_steps = 65'536;

Instant clock_now() { return std::chrono::steady_clock::now(); }

/// Moves the first jobs to `taken`, up to about as many as one transaction should write.
void take_group(std::deque<std::unique_ptr<Job>>& waiting, std::size_t limit,
                std::vector<std::unique_ptr<Job>>& taken) {
  constexpr std::size_t most_bytes = std::size_t{8} << 20U;
  for (std::size_t bytes = 0; !waiting.empty() && taken.size() < limit && bytes < most_bytes;
       waiting.pop_front()) {
    bytes += waiting.front()->size;
    taken.push_back(std::move(waiting.front()));
  }
}

/// `jobs` are in the order of their ranks, and each rank belongs to one type.
void run_by_kind(sql::Connection& connection, std::span<Job* const> jobs) {
  while (!jobs.empty()) {
    const auto end =
        std::ranges::find_if(jobs, [&](const Job* job) { return job->rank != jobs.front()->rank; });
    jobs.front()->run(connection, {jobs.begin(), end});
    jobs = {end, jobs.end()};
  }
}

}  // namespace

Store::Store(std::string location, Options options)
    : options_{std::move(options)}, session_{std::move(location), options_.patience} {
  const std::optional<Failure> failure = session_.connect();
  if (failure && failure->permanent) throw sql::Error{sql::Error::Kind::unusable, failure->message};
  note(failure);
  thread_ = std::thread{[this] { work(); }};
}

Store::~Store() {
  {
    const std::scoped_lock lock{mutex_};
    closing_ = true;
  }
  news_.notify_one();
  thread_.join();
}

Store::Status Store::status() const {
  const std::scoped_lock lock{mutex_};
  Status status = status_;
  status.owed = owed_.size();
  return status;
}

void Store::take_step(std::unique_ptr<Job> job) {
  std::unique_lock lock{mutex_};
  const bool full = steps_.size() + owed_.size() >= most_steps && !job->until_stored;
  if (connected_ && !full) {
    steps_.push_back(std::move(job));
    lock.unlock();
    return news_.notify_one();
  }
  const Failure failure{.message = full ? name() + ": too much work is waiting" : status_.failure->message};
  lock.unlock();
  job->fail(failure);
  if (!job->until_stored) return;
  lock.lock();
  owed_.push_back(std::move(job));
  news_.notify_one();
}

void Store::take_task(std::unique_ptr<Job> job, Duration delay) {
  std::unique_lock lock{mutex_};
  if (delay > Duration::zero() && closing_) return lock.unlock();
  if (connected_ || delay > Duration::zero()) {
    tasks_.emplace(after(clock_now(), delay), std::move(job));
    return news_.notify_one();
  }
  const Failure failure{.message = status_.failure->message, .permanent = status_.failure->permanent};
  lock.unlock();
  job->fail(failure);
}

void Store::work() {
  for (bool more = true; more;) {
    Jobs steps;
    Jobs tasks;
    more = wait_for_work(steps, tasks);
    if (!more || clock_now() >= next_retry_) retry_owed();
    commit_group(std::move(steps));
    for (const std::unique_ptr<Job>& task : tasks) {
      Job* const only = task.get();
      const std::optional<Failure> failure =
          transact(task->access, [&](sql::Connection& connection) { only->run(connection, {&only, 1}); });
      if (failure) {
        task->fail(*failure);
      } else {
        task->succeed();
      }
    }
  }
  // What is still held becomes unknown now, and not in ten seconds.
  if (presence_.has_beaten()) {
    std::ignore =
        transact(sql::Access::write, [&](sql::Connection& connection) { presence_.depart(connection); });
  }
}

/// Returns false once the store closes and has nothing more to do.
bool Store::wait_for_work(Jobs& steps, Jobs& tasks) {
  std::unique_lock lock{mutex_};
  while (true) {
    const Instant now = clock_now();
    take_group(steps_, options_.group_limit, steps);
    for (; !tasks_.empty() && tasks_.begin()->first <= now; tasks_.erase(tasks_.begin()))
      tasks.push_back(std::move(tasks_.begin()->second));
    if (!steps.empty() || !tasks.empty()) return true;
    if (closing_) return false;

    Instant due = status_.failure ? std::max(presence_.next_beat(), next_retry_) : presence_.next_beat();
    if (!connected_ || !owed_.empty()) due = std::min(due, next_retry_);
    if (now >= due) return true;
    if (!tasks_.empty()) due = std::min(due, tasks_.begin()->first);
    news_.wait_until(lock, std::min(due, after(now, Presence::beat_every)));
  }
}

/// Also renews the presence if that is due, so that no claim is ever stored without a living owner.
void Store::commit_group(Jobs steps) {
  const Instant began = clock_now();
  const bool beats = began >= presence_.next_beat();
  if (steps.empty() && !beats) return;
  std::vector<Job*> order;
  for (const std::unique_ptr<Job>& step : steps) order.push_back(step.get());
  std::ranges::stable_sort(order, {}, &Job::rank);
  const bool writes =
      beats || std::ranges::any_of(order, [](const Job* job) { return job->rank >= Rank::claim_key; });

  const std::optional<Failure> failure =
      transact(writes ? sql::Access::write : sql::Access::read, [&](sql::Connection& connection) {
        if (beats) presence_.beat(connection);
        run_by_kind(connection, order);
      });
  if (beats && !failure) presence_.beat_stored(began);
  for (std::unique_ptr<Job>& step : steps) {
    if (!failure) {
      step->succeed();
      continue;
    }
    step->fail(*failure);
    const std::scoped_lock lock{mutex_};
    if (step->until_stored) owed_.push_back(std::move(step));
  }
}

/// Apart from new work, so that a step that can never be stored does not fail the rest.
void Store::retry_owed() {
  if (!session_.is_connected()) note(session_.connect());
  std::unique_lock lock{mutex_};
  for (std::size_t left = owed_.size(); left > 0 && connected_;) {
    Jobs steps;
    take_group(owed_, std::min(left, options_.group_limit), steps);
    left -= steps.size();
    lock.unlock();
    commit_group(std::move(steps));
    lock.lock();
  }
  next_retry_ = after(clock_now(), retry_every);
}

/// Without a connection it fails at once, since connecting can take as long as the store's patience.
std::optional<Failure> Store::transact(sql::Access access,
                                       const std::function<void(sql::Connection&)>& work) {
  if (!session_.is_connected()) return Failure{.message = status().failure->message};
  std::optional<Failure> failure = session_.transact(access, work);
  {
    const std::scoped_lock lock{mutex_};
    ++(failure ? status_.failures : status_.transactions);
  }
  note(failure);
  return failure;
}

void Store::note(const std::optional<Failure>& failure) {
  std::unique_lock lock{mutex_};
  const bool changed = failure.has_value() != status_.failure.has_value();
  status_.failure = failure;
  connected_ = session_.is_connected();
  lock.unlock();
  if (failure) next_retry_ = after(clock_now(), retry_every);
  if (changed && options_.on_change) options_.on_change(failure ? &*failure : nullptr);
}

}  // namespace ballast::durable
