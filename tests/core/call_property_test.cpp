#include <array>
#include <cstdlib>
#include <deque>
#include <memory>
#include <set>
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

  if (random.below(3) == 0) settings.retry.attempt_timeout = adaptive;
  if (random.below(4) == 0) settings.bulkhead.limit = adaptive;
  settings.hedge = one_of<HedgeSettings>(random, {{}, {.after = 1ms}, {.after = p95}, {.tied = true}});
  settings.reserve = one_of<Duration>(random, {0s, 10ms});
  settings.mode = random.below(6) == 0 ? Mode::observe : Mode::enforce;
  for (std::size_t i = 0; i < settings.endpoints.size(); ++i)
    settings.zones.emplace_back(i % 3 == 0 ? "a" : "b");
  if (random.below(3) == 0) {
    settings.rate_limit.per = settings.bulkhead.per = settings.retry.per = "tenant";
    settings.bulkhead.total = 5;
    settings.max_tenants = 2;
  }
  return settings;
}

constexpr std::array tenant_names{"", "a", "b"};

CallTerms any_terms(Random& random, Instant now) {
  return {.safety = one_of(random, {Safety::write, Safety::idempotent, Safety::read_only, Safety::read_only}),
          .priority = static_cast<Priority>(random.below(3)),
          .retries = one_of<std::optional<std::uint8_t>>(random, {std::nullopt, std::nullopt, 0, 1, 255}),
          .trusts_retries = random.below(2) == 0,
          .may_overlap = random.below(4) != 0,
          .has_fallback = random.below(2) == 0,
          .deadline_pauses = random.below(4) == 0,
          .deadline = after(now, one_of<Duration>(random, {2ns, 60ms, 2s, forever, forever})),
          .tenant = tenant_names.at(random.below(tenant_names.size()))};
}

Outcome any_outcome(Random& random) {
  Outcome stale = Outcome::connection_lost();
  stale.stale_connection = true;
  return one_of(random, {Outcome::success(), Outcome::caller_fault(), Outcome::failure(),
                         Outcome::transient_failure(), Outcome::transient_failure(),
                         Outcome::overloaded(40ms), Outcome::connection_lost(), Outcome::never_sent(),
                         Outcome::tie_lost(), stale, Outcome::refused(Reason::out_of_resources)});
}

/// A call, with the test's own account of which of its attempts reached the dependency.
struct Witness : Driver {
  Witness(World& world, const CallTerms& given) : Driver{world, given}, terms{given} {}

  /// The number of an attempt that is running, or zero.
  [[nodiscard]] std::uint32_t running(bool prefer_earlier = false) const {
    std::uint32_t found = 0;
    for (const Attempt& attempt : attempts) {
      if (answers > 0 || attempt.cancelled || ended.contains(attempt.number)) continue;
      if (found == 0 || !prefer_earlier) found = attempt.number;
    }
    return found;
  }
  [[nodiscard]] std::size_t executions() const { return attempts.size() - unsent.size(); }
  [[nodiscard]] std::size_t copies() const {
    return static_cast<std::size_t>(std::ranges::count_if(attempts, [](const Attempt& attempt) {
      return attempt.role == AttemptPlan::Role::hedge || attempt.role == AttemptPlan::Role::tie_follower;
    }));
  }

  CallTerms terms;
  std::set<std::uint32_t> ended;
  std::set<std::uint32_t> unsent;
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
      seat = std::make_unique<Witness>(world_, any_terms(random, world_.now));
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
    const auto within = [&](std::uint64_t spent, double reserve, double share) {
      return static_cast<double>(spent) <= reserve + (share * static_cast<double>(calls_));
    };
    RC_ASSERT(within(paid_retries_, settings().retry.is_per_tenant() ? 100 : 10, *settings().retry.budget));
    RC_ASSERT(settings().hedge.tied || within(metrics.counts.hedges, 10, settings().hedge.budget));

    // Each probe slot is free, so good calls close the breaker without waiting for a lost probe.
    Breaker& breaker = world_.pipeline.breaker();
    breaker.force(Force::none, world_.now);
    const Instant probing = world_.now + breaker.retry_after(world_.now);
    for (std::uint32_t i = 0; i < settings().breaker.probes && !breaker.is_closed(); ++i)
      breaker.admit(probing).report({}, probing);
    RC_ASSERT(breaker.is_closed());
    world_.now = probing + 2s;
    fill_each_tenants_bulkhead();
  }

 private:
  static constexpr std::uint32_t seats = 4;

  [[nodiscard]] const PolicySettings& settings() const { return world_.pipeline.settings(); }

  void disturb(Witness& witness, Random& random) {
    const std::uint32_t attempt = witness.running(random.below(2) == 0);
    const bool connected = attempt != 0 && !witness.unsent.contains(attempt);
    switch (random.below(32)) {
      case 0: witness.call.cancel(world_.now); break;
      case 1: witness.call.forbid_resending(); break;
      case 2: witness.call.pause(world_.now); break;
      case 3: witness.call.resume(world_.now); break;
      case 4:
        if (connected) witness.call.committed(attempt, Reason::ok, world_.now);
        break;
      case 5:  // news of an attempt that is over, or of a body
        witness.end(any_outcome(random), witness.answers > 0 ? random.below(3) : witness.latest() + 1);
        break;
      case 6:
      case 7:
        if (connected) witness.call.connecting(*witness.unsent.insert(attempt).first);
        break;
      case 8: throw_switch(random); break;
      default:
        if (attempt != 0)
          end_attempt(witness, attempt, connected ? any_outcome(random) : Outcome::never_sent());
    }
    witness.obey();
  }

  void throw_switch(Random& random) {
    const Instant until = world_.now + 30ms;
    world_.pipeline.breaker().force(static_cast<Force>(random.below(3)), world_.now, until);
    world_.pipeline.fallback().force(static_cast<FallbackForce>(random.below(3)), until);
  }

  static void end_attempt(Witness& witness, std::uint32_t attempt, const Outcome& outcome) {
    witness.ended.insert(attempt);
    if (outcome.executed == Executed::no) witness.unsent.insert(attempt);
    if (outcome.stale_connection) witness.free_resends = 1;
    witness.end(outcome, attempt);
  }

  /// A permit that was not given back would turn one of these calls away.
  void fill_each_tenants_bulkhead() {
    if (!settings().bulkhead.is_per_tenant()) return;
    for (const char* tenant : tenant_names) {
      std::deque<Driver> calls;
      for (std::uint32_t i = 0; i < settings().bulkhead.limit.fixed.value_or(1); ++i) {
        world_.now += 1s;  // for the rate limit
        RC_ASSERT(calls.emplace_back(world_, CallTerms{.tenant = tenant}).latest() == 1U);
      }
    }
  }

  void serve_wakes() {
    for (const std::unique_ptr<Witness>& seat : seats_) {
      if (!seat) continue;
      if (seat->bell.rung || seat->call.next_wake() <= world_.now) seat->obey();
      RC_ASSERT(seat->call.next_wake() > world_.now);
      RC_ASSERT(seat->answers > 0 || seat->running() != 0 || seat->call.next_wake() != never);
      RC_ASSERT(seat->answers > 0 || seat->terms.deadline_pauses || world_.now < seat->terms.deadline);
    }
  }

  void retire(std::unique_ptr<Witness>& seat) {
    const Witness& witness = *seat;
    const std::size_t executions = witness.executions();
    RC_ASSERT(witness.answers == 1);
    RC_ASSERT(witness.call.ending().attempts == witness.latest());
    RC_ASSERT((witness.call.ending().executed == Executed::maybe) == (executions > 0));
    RC_ASSERT(witness.terms.safety != Safety::write || executions <= 1);
    const bool may_hedge = witness.terms.safety == Safety::read_only && witness.terms.may_overlap;
    RC_ASSERT(witness.copies() <= (may_hedge ? 1U : 0U));
    const std::size_t unpaid = 1 + witness.copies() + witness.free_resends;
    const std::size_t retries = executions - std::min(executions, unpaid);
    RC_ASSERT(retries < (settings().retry.enabled ? settings().retry.attempts : 1));
    RC_ASSERT(retries <= witness.terms.retries.value_or(UINT8_MAX));
    for (const Driver::Attempt& attempt : witness.attempts) {
      RC_ASSERT(attempt.began < attempt.deadline && attempt.deadline <= witness.call.deadline());
    }
    paid_retries_ += retries;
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
