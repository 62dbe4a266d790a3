#include "ballast/core/breaker/breaker.hpp"

#include <algorithm>

namespace ballast {
namespace {

constexpr double default_slow_share_of_timeout = 0.8;
// A probe that times out must be able to report that before it is given up.
constexpr double probe_grace = 1.5;
constexpr Duration longest_probe = std::chrono::minutes{5};

std::variant<TimeWindow, CountWindow> window_for(const BreakerSettings& settings) {
  const auto* calls = std::get_if<int>(&settings.window);
  if (calls == nullptr) return TimeWindow{std::get<Duration>(settings.window), settings.min_calls};
  return CountWindow{static_cast<std::size_t>(*calls)};
}

}  // namespace

/// Holds the mutex, and announces a new state once it has let go.
class Breaker::Change : Pinned {
 public:
  explicit Change(Breaker& breaker) : breaker_{breaker}, lock_{breaker.mutex_}, before_{breaker.state_} {}
  ~Change() {
    const BreakerState state = breaker_.state_;
    lock_.unlock();
    if (state != before_ && breaker_.on_change_) breaker_.on_change_(state);
  }

 private:
  Breaker& breaker_;
  std::unique_lock<std::mutex> lock_;
  BreakerState before_;
};

Breaker::Breaker(const BreakerSettings& settings, Duration call_timeout, OnChange on_change, Force standing)
    : settings_{settings.enabled ? checked(settings) : BreakerSettings{.enabled = false}},
      slow_call_{settings.slow_call.value_or(scaled(call_timeout, default_slow_share_of_timeout))},
      probe_patience_{
          std::max(settings_.open_for, std::min(scaled(call_timeout, probe_grace), longest_probe))},
      on_change_{std::move(on_change)},
      standing_{standing},
      window_{window_for(settings_)} {
  impose(standing_, {}, never);
}

[[gnu::cold, gnu::noinline]] Breaker::Ticket Breaker::admit_guarded(Instant now) {
  const Change change{*this};
  catch_up(now);
  if (is_closed()) return {.generation = generation_, .probe = false};
  if (state_ != BreakerState::half_open || probes_out_ + probe_results_.calls >= settings_.probes) return {};
  ++probes_out_;
  until_ = after(now, probe_patience_);
  return {.generation = generation_, .probe = true};
}

[[gnu::cold, gnu::noinline]] void Breaker::free_probe(std::uint64_t generation) {
  const std::scoped_lock lock{mutex_};
  if (generation == generation_) --probes_out_;
}

[[gnu::cold, gnu::noinline]] void Breaker::record_guarded(std::uint64_t generation, Evidence evidence,
                                                          Instant now) {
  const Change change{*this};
  if (generation != generation_) return;
  const Results result{.calls = 1, .failed = evidence.failed ? 1U : 0U, .slow = evidence.slow ? 1U : 0U};
  if (state_ == BreakerState::half_open) {
    judge_probe(result, now);
  } else {
    catch_up(now);
    if (generation == generation_) judge_call(result, now);
  }
}

void Breaker::catch_up(Instant now) {
  if (now >= forced_until_) impose(standing_, now, never);
  if (is_closed()) {
    std::visit(
        [&](auto& window) {
          window.add({.calls = good_calls_.take()});
          slice_ends_ = std::min(window.advance(now), forced_until_);
        },
        window_);
  } else if (now >= until_ && (state_ == BreakerState::open || probes_out_ > 0)) {
    enter(BreakerState::half_open, now);
  }
}

void Breaker::judge_call(const Results& result, Instant now) {
  const bool had_enough = totals().calls >= settings_.min_calls;
  std::visit([&](auto& window) { window.add(result); }, window_);
  const Results& all = totals();
  const bool has_enough = all.calls >= settings_.min_calls;
  // A good result opens the breaker only by completing the sample, never because older good ones expired.
  const bool news = result.failed + result.slow > 0 || !had_enough;
  const bool sick = all.failure_rate() >= settings_.failure_rate || all.slow_rate() >= settings_.slow_rate;
  if (settings_.enabled && state_ == BreakerState::closed && has_enough && news && sick) {
    enter(BreakerState::open, now);
  } else {
    calm_ = has_enough || all.failed + all.slow == 0 ? generation_ : 0;
  }
}

void Breaker::judge_probe(const Results& result, Instant now) {
  --probes_out_;
  probe_results_.add(result);
  const bool too_slow = static_cast<double>(probe_results_.slow) / settings_.probes >= settings_.slow_rate;
  if (result.failed > 0 || too_slow) {
    enter(BreakerState::open, now);
  } else if (probe_results_.calls == settings_.probes) {
    enter(BreakerState::closed, now);
  }
}

void Breaker::enter(BreakerState state, Instant now) {
  state_ = state;
  ++generation_;
  probes_out_ = 0;
  probe_results_ = {};
  until_ = after(now, settings_.open_for);
  if (state == BreakerState::open) ++times_opened_;

  const bool passing = state == BreakerState::closed || state == BreakerState::forced_closed;
  if (passing) {
    good_calls_.take();
    std::visit([](auto& window) { window.clear(); }, window_);
  }
  calm_ = 0;
  forced_open_ = state == BreakerState::forced_open;
  passing_ = passing;
  unguarded_.store(passing && forced_until_ == never ? generation_ : 0, std::memory_order_release);
}

const Results& Breaker::totals() const {
  return std::visit([](const auto& window) -> const Results& { return window.totals(); }, window_);
}

Duration Breaker::retry_after(Instant now) {
  const std::scoped_lock lock{mutex_};
  if (state_ == BreakerState::open) return between(now, until_);
  return forced_until_ == never ? Duration::zero() : between(now, forced_until_);
}

void Breaker::force(Force force, Instant now, Instant until) {
  const Change change{*this};
  if (force != Force::none) {
    impose(force, now, until);
  } else if (state_ == BreakerState::forced_open || state_ == BreakerState::forced_closed) {
    impose(standing_, now, never);
  }
}

void Breaker::impose(Force force, Instant now, Instant until) {
  forced_until_ = until;
  if (force == Force::none) return enter(BreakerState::closed, now);
  enter(force == Force::open ? BreakerState::forced_open : BreakerState::forced_closed, now);
}

void Breaker::take_over(Breaker& earlier, Instant now) {
  const Change change{earlier};
  earlier.catch_up(now);
  const bool was_forced = earlier.state_ >= BreakerState::forced_open;
  if (settings_.enabled && standing_ == Force::none && !was_forced) {
    enter(earlier.state_, now);
    if (state_ == BreakerState::open)
      until_ = after(earlier.until_ - earlier.settings_.open_for, settings_.open_for);
    if (settings_.window == earlier.settings_.window && settings_.min_calls == earlier.settings_.min_calls)
      window_ = earlier.window_;
  }
  times_opened_ = earlier.times_opened_;
}

BreakerStatus Breaker::status(Instant now) {
  const Change change{*this};
  catch_up(now);
  return {.state = state_, .results = totals(), .times_opened = times_opened_, .forced_until = forced_until_};
}

}  // namespace ballast
