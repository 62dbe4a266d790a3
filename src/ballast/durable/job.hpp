#pragma once

#include <cstdint>
#include <expected>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ballast/sql/connection.hpp"

// The two forms of work that a `Store` takes.

namespace ballast::durable {

struct Failure {
  std::string message;
  /// The connection broke during the commit, so the work may be stored after all.
  bool perhaps_stored = false;
  /// Trying again will not help.
  bool permanent = false;
};

template <class T>
using Answer = std::expected<T, Failure>;

/// Runs once, on any thread and perhaps at once. It must not block or throw.
template <class T>
using OnAnswer = std::move_only_function<void(Answer<T>)>;

/// Each kind of step has its own, which is its place within a transaction. Since every process takes its
/// locks in this order, they do not deadlock.
enum class Rank : std::uint8_t {
  find_key,
  find_kin,
  find_entry,
  issue_token,
  // Those above only read.
  claim_key,
  spend_token,
  enter_fence,
  enqueue,
  take_entry,
  // The rest touch only rows that are their own.
  complete_key,
  give_up_key,
  restore_token,
  leave_fence,
  settle_entry,
};

/// Work that shares one transaction, and so one write to the disk, with all that was submitted meanwhile.
/// `run` gets every step of its kind, and sets each one's `result`. It is run again if the transaction is.
/// A step that can be large has a `size()`.
template <class S>
concept Step = requires(S step, sql::Connection& connection, std::span<S* const> steps) {
  Rank{S::rank};
  S::run(connection, steps);
  step.result;
};

/// Runs one step within the transaction that `connection` has open.
template <Step S>
auto run_step(sql::Connection& connection, S step) {
  S* const only = &step;
  S::run(connection, std::span{&only, 1});
  return std::move(step.result);
}

/// A step or a task, without its type.
class Job : Pinned {
 public:
  virtual ~Job() = default;

  /// Runs `jobs`, which are all of this one's type.
  virtual void run(sql::Connection& connection, std::span<Job* const> jobs) = 0;
  /// Only the first of these two is passed on.
  virtual void succeed() = 0;
  virtual void fail(const Failure& failure) = 0;

  Rank rank{};
  sql::Access access = sql::Access::write;
  bool until_stored = false;
  /// About how many bytes it writes, if they can be many.
  std::size_t size = 0;
};

template <class T>
class AnsweredJob : public Job {
 public:
  explicit AnsweredJob(OnAnswer<T> on_answer) : on_answer_{std::move(on_answer)} {}

  void fail(const Failure& failure) final { answer(std::unexpected{failure}); }

 protected:
  void answer(Answer<T> given) {
    if (on_answer_) std::exchange(on_answer_, nullptr)(std::move(given));
  }

 private:
  OnAnswer<T> on_answer_;
};

template <Step S>
class StepJob final : public AnsweredJob<decltype(S::result)> {
 public:
  StepJob(S step, OnAnswer<decltype(S::result)> on_answer)
      : AnsweredJob<decltype(S::result)>{std::move(on_answer)}, step_{std::move(step)} {
    this->rank = S::rank;
    if constexpr (requires { step_.size(); }) this->size = step_.size();
  }

  void run(sql::Connection& connection, std::span<Job* const> jobs) override {
    std::vector<S*> steps;
    steps.reserve(jobs.size());
    for (Job* job : jobs) steps.push_back(&static_cast<StepJob*>(job)->step_);
    S::run(connection, steps);
  }
  void succeed() override { this->answer(std::move(step_.result)); }

 private:
  S step_;
};

/// Work with a transaction to itself. It is run again if the transaction is.
template <class T>
using Task = std::move_only_function<T(sql::Connection&)>;

template <class T>
class TaskJob final : public AnsweredJob<T> {
 public:
  TaskJob(Task<T> task, OnAnswer<T> on_answer)
      : AnsweredJob<T>{std::move(on_answer)}, task_{std::move(task)} {}

  void run(sql::Connection& connection, std::span<Job* const> /*jobs*/) override {
    result_ = task_(connection);
  }
  void succeed() override { this->answer(std::move(result_)); }

 private:
  Task<T> task_;
  T result_{};
};

}  // namespace ballast::durable
