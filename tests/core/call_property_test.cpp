#include <array>
#include <cstdlib>
#include <memory>
#include <vector>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "driver.hpp"

namespace ballast::test {
namespace {

template <class Value>
Value one_of(Random& random, std::initializer_list<Value> values) {
  return std::data(values)[random.below(static_cast<std::uint32_t>(values.size()))];
}

PolicySettings any_settings(Random& random) {
  PolicySettings settings;
  settings.endpoints.resize(one_of(random, {0U, 1U, 2U, 5U, 20U}));
  settings.rate_limit = {.rate = per_second(20),
                         .algorithm = static_cast<RateAlgorithm>(random.below(3)),
                         .enabled = random.below(3) == 0};
  settings.breaker = {.min_calls = 1 + random.below(8),
                      .open_for = 100ms,
                      .probes = 1 + random.below(3),
                      .enabled = random.below(2) == 0};
  if (random.below(2) == 0) settings.breaker.window = 8;
  settings.bulkhead = {.limit = 1 + random.below(4),
                       .max_wait = one_of<Duration>(random, {0s, 50ms, 1h}),
                       .max_queue = random.below(4)};
  settings.timeout = one_of<Duration>(random, {100ms, 1s, 10s});
  settings.retry = {.attempts = 1 + random.below(5),
                    .attempt_timeout = one_of<Duration>(random, {30ms, forever}),
                    .backoff = one_of<Duration>(random, {0s, 20ms}),
                    .jitter = static_cast<Jitter>(random.below(4)),
                    .budget = one_of(random, {0.0, 0.1}),
                    .enabled = random.below(5) != 0};
  settings.max_streams = 1;
  return settings;
}

Outcome any_outcome(Random& random) {
  Outcome stale = Outcome::connection_lost();
  stale.stale_connection = true;
  return one_of(
      random, {Outcome::success(), Outcome::caller_fault(), Outcome::failure(), Outcome::transient_failure(),
               Outcome::transient_failure(), Outcome::overloaded(40ms), Outcome::connection_lost(),
               Outcome::never_sent(), stale, Outcome::refused(Reason::out_of_resources)});
}

/// A call, with the test's own account of which of its attempts reached the dependency.
struct Witness : Driver {
  Witness(World& world, const CallTerms& given) : Driver{world, given}, terms{given} {}

  [[nodiscard]] bool is_running() const {
    return latest() > ended && !attempts.back().cancelled && answers == 0;
  }
  [[nodiscard]] std::size_t executions() const { return attempts.size() - unsent; }

  CallTerms terms;
  std::uint32_t ended = 0;  // the last attempt whose outcome was reported
  std::uint32_t connecting = 0;
  std::uint32_t unsent = 0;
  std::uint32_t free_resends = 0;
};

/// Several calls on one pipeline, to which anything may happen.
class Crowd {
 public:
  explicit Crowd(Random random) : world_{any_settings(random)} {}

  void step(Random random) {
    std::unique_ptr<Witness>& seat = seats_.at(random.below(seats));
    if (seat && seat->answers > 0 && random.below(4) != 0) retire(seat);
    if (seat) {
      disturb(*seat, random);
    } else {
      const CallTerms terms{
          .safety = static_cast<Safety>(random.below(3)),
          .deadline = after(world_.now, one_of<Duration>(random, {2ns, 60ms, 2s, forever, forever}))};
      seat = std::make_unique<Witness>(world_, terms);
      ++calls_;
    }
    // Timers fire late, as real ones do.
    if (random.below(4) == 0) world_.now += one_of<Duration>(random, {1ms, 20ms, 20ms, 200ms});
    serve_wakes();
  }

  /// With no more events, every call must end by its timers alone, and leave everything as it found it.
  void finish() {
    for (std::unique_ptr<Witness>& seat : seats_) {
      if (!seat) continue;
      seat->call.resume(world_.now);
      seat->obey();
      while (seat->answers == 0) seat->wake();
      retire(seat);
    }
    const Metrics metrics = world_.metrics();
    RC_ASSERT(metrics.counts.total_calls() == calls_);
    RC_ASSERT(metrics.bulkhead->in_use + metrics.bulkhead->waiting + metrics.streams == 0U);
    for (const EndpointStatus& endpoint : metrics.endpoints) RC_ASSERT(endpoint.in_flight == 0U);
    RC_ASSERT(static_cast<double>(paid_retries_) <=
              10 + (*settings().retry.budget * static_cast<double>(calls_)));

    // Each probe slot is free, so good calls close the breaker without waiting for a lost probe.
    Breaker& breaker = world_.pipeline.breaker();
    const Instant probing = world_.now + breaker.retry_after(world_.now);
    for (std::uint32_t i = 0; i < settings().breaker.probes && !breaker.is_closed(); ++i)
      breaker.admit(probing).report({}, probing);
    RC_ASSERT(breaker.is_closed());
  }

 private:
  static constexpr std::uint32_t seats = 4;

  [[nodiscard]] const PolicySettings& settings() const { return world_.pipeline.settings(); }

  void disturb(Witness& witness, Random& random) const {
    switch (random.below(24)) {
      case 0: witness.call.cancel(world_.now); break;
      case 1: witness.call.forbid_resending(); break;
      case 2: witness.call.pause(world_.now); break;
      case 3: witness.call.resume(world_.now); break;
      case 4:
        if (witness.connecting != witness.latest()) witness.commit();
        break;
      case 5:  // news of an attempt that is over, or of a body
        witness.end(any_outcome(random), witness.answers > 0 ? 0 : witness.latest() + 1);
        break;
      case 6:
      case 7: stall_connection(witness); break;
      default: end_attempt(witness, any_outcome(random));
    }
    witness.obey();
  }

  static void stall_connection(Witness& witness) {
    if (!witness.is_running() || witness.connecting == witness.latest()) return;
    witness.call.connecting(witness.connecting = witness.latest());
    ++witness.unsent;
  }

  static void end_attempt(Witness& witness, Outcome outcome) {
    if (!witness.is_running()) return;
    witness.ended = witness.latest();
    if (witness.connecting == witness.latest()) {
      outcome = Outcome::never_sent();
    } else if (outcome.executed == Executed::no) {
      ++witness.unsent;
    }
    if (outcome.stale_connection) witness.free_resends = 1;
    witness.end(outcome);
  }

  void serve_wakes() {
    for (const std::unique_ptr<Witness>& seat : seats_) {
      if (!seat) continue;
      if (seat->bell.rung || seat->call.next_wake() <= world_.now) seat->obey();
      RC_ASSERT(seat->call.next_wake() > world_.now);
      RC_ASSERT(seat->answers > 0 || seat->is_running() || seat->call.next_wake() != never);
      RC_ASSERT(seat->answers > 0 || world_.now < seat->terms.deadline);
    }
  }

  void retire(std::unique_ptr<Witness>& seat) {
    const Witness& witness = *seat;
    const std::size_t executions = witness.executions();
    RC_ASSERT(witness.answers == 1);
    RC_ASSERT(witness.call.ending().attempts == witness.latest());
    RC_ASSERT((witness.call.ending().executed == Executed::maybe) == (executions > 0));
    RC_ASSERT(witness.terms.safety != Safety::write || executions <= 1);
    RC_ASSERT(executions <=
              (settings().retry.enabled ? settings().retry.attempts : 1) + witness.free_resends);
    for (const Driver::Attempt& attempt : witness.attempts) {
      RC_ASSERT(attempt.began < attempt.deadline && attempt.deadline <= witness.call.deadline());
    }
    if (executions > 1 + witness.free_resends) paid_retries_ += executions - 1 - witness.free_resends;
    seat.reset();
  }

  World world_;
  std::array<std::unique_ptr<Witness>, seats> seats_;
  std::uint64_t calls_ = 0;
  std::uint64_t paid_retries_ = 0;
};

TEST(CallProperties, HoldUnderRandomSettingsAndEvents) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread runs. A value from the environment wins.
  setenv("RC_PARAMS", "seed=1 max_success=300 max_size=600", 0);
  EXPECT_TRUE(rc::check([](std::uint64_t settings, const std::vector<std::uint32_t>& steps) {
    Crowd crowd{Random{settings}};
    for (const std::uint32_t step : steps) crowd.step(Random{settings + step});
    crowd.finish();
  }));
}

}  // namespace
}  // namespace ballast::test
