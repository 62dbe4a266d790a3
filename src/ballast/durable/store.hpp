#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <type_traits>

#include "ballast/durable/job.hpp"
#include "ballast/durable/presence.hpp"
#include "ballast/durable/session.hpp"

namespace ballast::durable {

/// A database, and the thread that waits for it so that no other has to. Steps that are submitted while one
/// transaction commits share the next. While the database cannot be reached, work fails at once, and the
/// thread keeps trying to connect. Thread-safe.
class Store : Pinned {
 public:
  struct Options {
    /// Told, on the store's thread, when work starts to fail, and with null when it works again.
    std::function<void(const Failure*)> on_change{};
    /// The most steps in one transaction.
    std::size_t group_limit = 512;
    Duration patience = sql::usual_patience;
  };

  struct Status {
    /// Of the last transaction or attempt to connect.
    std::optional<Failure> failure{};
    std::uint64_t transactions = 0;
    std::uint64_t failures = 0;
    /// The steps that failed and are still being tried.
    std::size_t owed = 0;
    /// The results of work that has run which are not stored yet, whether or not they have failed.
    std::size_t unstored_results = 0;
  };

  /// `location` is as for `sql::open`. Returns once it has tried to connect and to install the schema. Throws
  /// `sql::Error` only if that can never work.
  Store(std::string location, Options options);
  /// Finishes what was submitted, and tries once more what is owed. Tasks that are not yet due are dropped.
  ~Store();

  template <Step S>
  void submit(S step, OnAnswer<decltype(S::result)> on_answer) {
    take_step(std::make_unique<StepJob<S>>(std::move(step), std::move(on_answer)));
  }

  /// The same for a step that records what has happened, and may run twice. It is answered once, but tried
  /// until it is stored.
  template <Step S>
  void insist(S step, OnAnswer<decltype(S::result)> on_answer = nullptr) {
    auto job = std::make_unique<StepJob<S>>(std::move(step), std::move(on_answer));
    job->until_stored = true;
    take_step(std::move(job));
  }

  /// Runs `task` in a transaction of its own, after `delay`.
  template <class F, class T = std::invoke_result_t<F&, sql::Connection&>>
  void submit(sql::Access access, F task, std::type_identity_t<OnAnswer<T>> on_answer, Duration delay = {}) {
    auto job = std::make_unique<TaskJob<T>>(std::move(task), std::move(on_answer));
    job->access = access;
    take_task(std::move(job), delay);
  }

  /// The same, and waits for the answer.
  template <class F, class T = std::invoke_result_t<F&, sql::Connection&>>
  [[nodiscard]] Answer<T> run(sql::Access access, F task);

  /// An outage, for a drill.
  void cut_off_until(Instant time) { session_.cut_off_until(time); }

  [[nodiscard]] Presence& presence() { return presence_; }
  [[nodiscard]] Status status() const;
  /// Its location, without credentials.
  [[nodiscard]] const std::string& name() const { return session_.name(); }

 private:
  using Jobs = std::vector<std::unique_ptr<Job>>;

  void take_step(std::unique_ptr<Job> job);
  void take_task(std::unique_ptr<Job> job, Duration delay);

  // These run on the store's thread.
  void work();
  [[nodiscard]] bool wait_for_work(Jobs& steps, Jobs& tasks);
  void commit_group(Jobs steps);
  void retry_owed();
  [[nodiscard]] std::optional<Failure> transact(sql::Access access,
                                                const std::function<void(sql::Connection&)>& work);
  void note(const std::optional<Failure>& failure);

  const Options options_;
  Presence presence_;
  Session session_;
  Instant next_retry_{};

  mutable std::mutex mutex_;
  std::condition_variable news_;
  std::deque<std::unique_ptr<Job>> steps_;
  std::deque<std::unique_ptr<Job>> owed_;
  std::multimap<Instant, std::unique_ptr<Job>> tasks_;
  Status status_;
  bool connected_ = false;
  bool closing_ = false;
  std::thread thread_;
};

/// Blocks until `start` has had the `OnAnswer<T>` that it is given called.
template <class T>
[[nodiscard]] Answer<T> await(auto&& start) {
  std::promise<Answer<T>> promise;
  std::future<Answer<T>> future = promise.get_future();
  start(OnAnswer<T>{
      [told = std::move(promise)](Answer<T> answer) mutable { told.set_value(std::move(answer)); }});
  return future.get();
}

template <class F, class T>
Answer<T> Store::run(sql::Access access, F task) {
  return await<T>([&](OnAnswer<T> on_answer) { submit(access, std::move(task), std::move(on_answer)); });
}

}  // namespace ballast::durable
