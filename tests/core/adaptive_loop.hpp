#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <memory>
#include <numbers>
#include <queue>
#include <string>
#include <vector>

#include "ballast/core/call.hpp"

// Callers, real pipelines and a model of a backend, in a closed loop in virtual time. Times are in seconds.

namespace ballast::test {

/// How the work of single requests varies around its mean.
enum class Spread : std::uint8_t { even, log_normal, heavy_tail, two_sizes, stalls };

struct Phase {
  double seconds = 10;
  /// Arrivals a second, at random times, in bursts of one to `burst` calls.
  double rate = 400;
  std::uint32_t burst = 1;
  /// They serve one first-come queue, and also work on requests that were abandoned.
  std::uint32_t workers = 8;
  double work = 0.04;
  bool hangs = false;
  /// The share of requests that fail at once.
  double failing = 0;
  /// The share that succeed at once, without a worker.
  double cached = 0;
};

struct Scenario {
  std::string name{};
  /// The last one is measured, from `settling` seconds after its start.
  std::vector<Phase> phases{};
  double settling = 5;
  Spread spread = Spread::even;
  double timeout = 1;
  std::uint32_t clients = 1;
  /// The backend answers 429 instead of queueing.
  bool pushes_back = false;
  /// This share of the callers waits only for `patience`: half of them say so, and half just leave.
  double hurried = 0;
  double patience = 0;
  /// What is expected of an adaptive limit, relative to the best fixed one.
  double least_goodput = 0.9;
  double most_latency = 3.5;  // twice the work, the padding, and a wait in the queue
};

/// Of the measured calls.
struct Score {
  double calls = 0;
  double good = 0;
  double refused = 0;
  double pushed_back = 0;
  double total_latency = 0;

  [[nodiscard]] double goodput() const { return good / calls; }
  /// The mean of the good calls.
  [[nodiscard]] double latency() const { return total_latency / std::max(good, 1.0); }
};

class Loop {
 public:
  Loop(const Scenario& scenario, const BulkheadSettings& bulkhead, std::uint64_t seed)
      : scenario_{scenario}, arrivals_{seed}, random_{arrivals_.bits()} {
    for (std::uint32_t i = 0; i < scenario.clients; ++i) {
      clients_.emplace_back(PolicySettings{
          .breaker = off, .bulkhead = bulkhead, .timeout = span(scenario.timeout), .retry = off});
    }
  }

  Score run() {
    Instant start = now_;
    for (const Phase& phase : scenario_.phases) {
      const Instant end = start + span(phase.seconds);
      if (&phase == &scenario_.phases.back()) measured_from_ = start + span(scenario_.settling);
      phase_ = &phase;
      std::ranges::sort(free_at_, std::greater{});
      free_at_.resize(phase.workers);
      const double gap = (phase.burst + 1) / 2.0 / phase.rate;
      for (Instant at = start; at < end; at += span(-gap * std::log(1 - arrivals_.fraction()))) {
        run_until(at);
        for (std::uint32_t i = arrivals_.below(phase.burst) + 1; i > 0; --i) arrive();
      }
      run_until(start = end);
    }
    run_until(now_ + span(scenario_.timeout));
    return score_;
  }

 private:
  struct Caller final : Waker, std::enable_shared_from_this<Caller> {
    explicit Caller(Loop& owner) : loop{owner}, arrived{owner.now_} {}
    void wake() noexcept override { loop.post(loop.now_, *this); }

    Loop& loop;
    Instant arrived;
    std::optional<Call> call;
  };

  /// Wakes a caller, perhaps with the outcome of its attempt; `cancelled` makes it leave.
  struct Happening {
    Instant at;
    std::shared_ptr<Caller> caller;
    std::optional<Reason> news;

    bool operator<(const Happening& other) const { return at > other.at; }
  };

  static Duration span(double seconds) { return scaled(std::chrono::seconds{1}, seconds); }

  void post(Instant at, Caller& caller, std::optional<Reason> news = {}) {
    agenda_.push({.at = at, .caller = caller.shared_from_this(), .news = news});
  }

  void run_until(Instant end) {
    while (!agenda_.empty() && agenda_.top().at <= end) {
      const auto [at, caller, news] = agenda_.top();
      agenda_.pop();
      now_ = at;
      if (!caller->call) continue;
      if (news == Reason::cancelled) {
        caller->call->cancel(now_);
      } else if (news) {
        caller->call->attempt_ended(1, {.reason = *news}, now_);
      }
      drive(*caller);
    }
    now_ = end;
  }

  void arrive() {
    const auto caller = std::make_shared<Caller>(*this);
    CallTerms terms;
    const double haste = random_.fraction();
    if (haste < scenario_.hurried / 2) {
      terms.deadline = now_ + span(scenario_.patience);
    } else if (haste < scenario_.hurried) {
      post(now_ + span(scenario_.patience), *caller, Reason::cancelled);
    }
    caller->call.emplace(clients_[random_.below(scenario_.clients)], terms, *caller, now_, random_.bits());
    drive(*caller);
  }

  void drive(Caller& caller) {
    while (true) {
      const Action::Kind action = caller.call->next(now_).kind;
      if (action == Action::Kind::wait) return post(caller.call->next_wake(), caller);
      if (action == Action::Kind::finish) return finish(caller);
      if (action == Action::Kind::start_attempt) serve(caller);
    }
  }

  void finish(Caller& caller) {
    const Reason reason = caller.call->ending().reason;
    caller.call.reset();
    if (caller.arrived < measured_from_) return;
    ++score_.calls;
    if (reason == Reason::bulkhead_full) ++score_.refused;
    if (reason == Reason::overloaded) ++score_.pushed_back;
    if (reason != Reason::ok) return;
    ++score_.good;
    score_.total_latency += in_seconds(now_ - caller.arrived);
  }

  void serve(Caller& caller) {
    if (phase_->hangs) return;
    const Instant at_once = now_ + span(0.001);
    if (random_.fraction() < phase_->failing) {
      return post(at_once, caller, random_.below(2) == 0 ? Reason::failed : Reason::caller_fault);
    }
    if (random_.fraction() < phase_->cached) return post(at_once, caller, Reason::ok);
    Instant& free_at = *std::ranges::min_element(free_at_);
    if (scenario_.pushes_back && free_at > now_) return post(at_once, caller, Reason::overloaded);
    free_at = std::max(free_at, now_) + span(phase_->work * size());
    post(scenario_.spread == Spread::stalls ? after_stall(free_at) : free_at, caller, Reason::ok);
  }

  /// About one on average.
  double size() {
    const double draw = 1 - random_.fraction();
    switch (scenario_.spread) {
      case Spread::log_normal:  // σ = 1
        return std::exp(
            (std::sqrt(-2 * std::log(draw)) * std::cos(2 * std::numbers::pi * random_.fraction())) - 0.5);
      case Spread::heavy_tail: return std::pow(draw, -1 / 1.5) / 3;  // Pareto, with no finite variance
      case Spread::two_sizes: return draw < 0.2 ? 4.2 : 0.2;
      default: return 0.9 + (0.2 * draw);
    }
  }

  /// A busy machine: now and then no reply is read for up to 50 ms.
  Instant after_stall(Instant ready) {
    if (ready > stall_ends_ && random_.below(100) == 0) stall_ends_ = ready + span(0.05 * random_.fraction());
    return std::max(ready, stall_ends_);
  }

  const Scenario& scenario_;
  const Phase* phase_ = nullptr;
  Random arrivals_;  // apart, so that every limit meets the same traffic
  Random random_;
  Instant now_{std::chrono::hours{1000}};
  Instant measured_from_ = never;
  Instant stall_ends_{};
  std::deque<Pipeline> clients_;
  std::vector<Instant> free_at_;
  std::priority_queue<Happening> agenda_;
  Score score_;
};

/// What hindsight can get from a fixed limit chosen for the last phase alone.
struct Benchmark {
  double goodput = 0;
  /// Of the lowest limit that comes within 2% of that goodput.
  double latency = 0;
};

inline Benchmark best_fixed(Scenario scenario, Duration max_wait, std::uint64_t seed) {
  scenario.phases = {scenario.phases.back()};
  std::vector<Score> scores;
  for (const double per_worker : {1.0, 1.5, 2.0, 4.0}) {
    const auto limit = static_cast<std::uint32_t>(per_worker * scenario.phases[0].workers / scenario.clients);
    scores.push_back(Loop{scenario, {.limit = limit, .max_wait = max_wait}, seed}.run());
  }
  const double best = std::ranges::max(scores, {}, &Score::goodput).goodput();
  const auto is_close = [best](const Score& score) { return score.goodput() >= 0.98 * best; };
  return {.goodput = best, .latency = std::ranges::find_if(scores, is_close)->latency()};
}

}  // namespace ballast::test
