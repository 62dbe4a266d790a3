#pragma once

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <vector>

#include "ballast/core/call.hpp"
#include "support.hpp"

namespace ballast::test {

inline constexpr CallTerms a_read{.safety = Safety::read_only};
inline constexpr CallTerms a_put{.safety = Safety::idempotent};
inline constexpr CallTerms a_write{.safety = Safety::write};
/// From a driver that can run two attempts at once.
inline constexpr CallTerms an_async_read{.safety = Safety::read_only, .may_overlap = true};

/// A pipeline, its virtual clock, and what its listener has heard.
struct World {
  explicit World(PolicySettings settings = {})
      : pipeline{std::move(settings), [this](const Event& event) { events.push_back(event); }} {}

  [[nodiscard]] Metrics metrics() { return pipeline.metrics(now); }
  [[nodiscard]] Results evidence() { return pipeline.breaker().status(now).results; }
  [[nodiscard]] std::uint64_t not_retried(NoRetry cause) { return metrics().counts.not_retried(cause); }
  [[nodiscard]] std::uint64_t not_hedged(NoHedge cause) { return metrics().counts.not_hedged(cause); }

  /// Makes calls that each succeed after `latency`.
  void warm_up(int calls, Duration latency);

  Instant now = t0;
  Random seeds{1};
  std::vector<Event> events;
  Pipeline pipeline;
};

/// Drives one call as a real driver must, and writes down what it was asked to do. The test plays the
/// dependency and the caller.
class Driver {
 public:
  struct Attempt : AttemptPlan {
    Instant began;
    bool cancelled = false;
  };

  explicit Driver(World& world, const CallTerms& terms = a_read) : Driver{world, world.pipeline, terms} {}
  Driver(World& world, Pipeline& route, const CallTerms& terms)
      : call{route, terms, bell, world.now, world.seeds.bits()}, now_{world.now} {
    obey();
  }

  /// Takes actions until the call says to wait.
  void obey() {
    bell.rung = false;
    for (int actions = 0; actions < 100; ++actions) {
      const Action action = call.next(now_);
      const AttemptPlan& plan = call.plan(action.slot);
      switch (action.kind) {
        case Action::Kind::wait: return;
        case Action::Kind::start_attempt: attempts.push_back({plan, now_}); break;
        case Action::Kind::cancel_attempt: attempts.at(plan.number - 1).cancelled = true; break;
        case Action::Kind::finish: ++answers; break;
      }
    }
    throw std::logic_error{"the call never waits"};
  }

  /// Ends the attempt with this number, by default the latest.
  void end(const Outcome& outcome, std::uint32_t attempt = 0) {
    call.attempt_ended(attempt == 0 ? latest() : attempt, outcome, now_);
    obey();
  }

  void commit() {
    call.committed(latest(), Reason::ok, now_);
    obey();
  }

  void cancel() {
    call.cancel(now_);
    obey();
  }

  /// Moves the clock on, stopping wherever the call asks to be woken.
  void pass(Duration span) {
    const Instant until = now_ + span;
    while (call.next_wake() <= until) wake();
    now_ = until;
  }

  /// Moves the clock to the call's next wake.
  void wake() {
    if (call.next_wake() == never) throw std::logic_error{"the call would sleep for ever"};
    now_ = std::max(now_, call.next_wake());
    obey();
    if (call.next_wake() <= now_) throw std::logic_error{"the call spins"};
  }

  /// Ends every attempt in the same way until the call is answered, and returns how many there were.
  std::size_t always(const Outcome& outcome) {
    while (answers == 0) {
      const std::uint32_t before = latest();
      end(outcome);
      if (answers == 0 && latest() == before) wake();
    }
    return attempts.size();
  }

  /// Lets each attempt succeed after the time that `draw_latency` gives it, and returns how long the call
  /// took.
  Duration serve(const std::function<Duration()>& draw_latency) {
    const Instant start = now_;
    std::vector<Instant> replies;
    while (answers == 0) {
      while (replies.size() < attempts.size()) replies.push_back(after(now_, draw_latency()));
      for (const Attempt& attempt : attempts) {
        if (attempt.cancelled) replies.at(attempt.number - 1) = never;
      }
      const auto first = std::ranges::min_element(replies);
      if (first == replies.end() || *first >= call.next_wake()) {
        wake();
      } else {
        now_ = *first;
        end(Outcome::success(), static_cast<std::uint32_t>(first - replies.begin()) + 1);
      }
    }
    return now_ - start;
  }

  [[nodiscard]] std::uint32_t latest() const { return static_cast<std::uint32_t>(attempts.size()); }

  /// Why the call ended; nothing until it has been answered.
  [[nodiscard]] std::optional<Reason> answer() const {
    return answers == 0 ? std::nullopt : std::optional{call.ending().reason};
  }

  Bell bell;
  Call call;
  std::vector<Attempt> attempts;
  int answers = 0;

 private:
  Instant& now_;
};

inline void World::warm_up(int calls, Duration latency) {
  for (int i = 0; i < calls; ++i) {
    Driver read{*this};
    read.pass(latency);
    read.end(Outcome::success());
  }
}

}  // namespace ballast::test
