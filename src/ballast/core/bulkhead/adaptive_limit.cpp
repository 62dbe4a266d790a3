#include "ballast/core/bulkhead/adaptive_limit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ballast {
namespace {

using namespace std::chrono_literals;

constexpr Duration shortest_window = 100ms;
constexpr double fewest_samples = 8;
constexpr double many_samples = 100;
constexpr double precision = 0.12;  // the relative error at which a window can close

constexpr Duration shortest_calm = 2s;
constexpr Duration memory = 10s;  // of the base, and of a shortage
constexpr Duration probe_period = 5s;

constexpr double deep_cut = 0.3;
// Added at every step. It matters more to a small limit, so clients that share a dependency even out.
constexpr double allowance = 0.5;
constexpr double most_permits = 1 << 20;

Duration seconds(double count) { return scaled(1s, count); }

/// Moves a latency this share of the way to another, in proportion.
void blend(double& latency, double other, double share) { latency *= std::pow(other / latency, share); }

}  // namespace

void AdaptiveLimit::observe(const LoadSample& sample, std::uint32_t in_use, Instant now) {
  if (window_.opened == never) {
    if (now - sample.took < changed_) return;
    window_.opened = now;
  }
  window_.note_in_use(in_use);
  if (record(sample)) {
    if (is_conclusive(now)) set_limit(judge(now), now);
  } else if (sample.reason != Reason::cancelled && window_.count + window_.pushbacks == 0 &&
             between(window_.opened, now) > calm()) {
    end_experiment();
    set_limit(std::max<double>(limit_, wide_open), now);  // nothing but quick errors, which show no queue
  }
}

void AdaptiveLimit::note_shortage(Instant now) {
  if (limit_ < wide_open && between(troubled_, now) > calm()) {
    pressed_ = {};
    onset_.reset();
    end_experiment();
    set_limit(wide_open, now);
  } else {
    window_.pressed = true;
    pressed_ = now;
  }
  troubled_ = now;
}

/// Returns false for a sample that says nothing about load.
bool AdaptiveLimit::record(const LoadSample& sample) {
  switch (sample.reason) {
    case Reason::caller_fault: return false;
    case Reason::overloaded: ++window_.pushbacks; return true;
    case Reason::timeout: ++window_.timeouts; break;
    case Reason::ok:
      ++window_.successes;
      window_.busy += in_seconds(sample.took);
      break;
    default:
      // A success would have taken at least this long, which is news only if that is slow.
      if (LoadWindow::padded(sample.took) < (base_ > 0 ? 1.25 * base_ : 1)) return false;
  }
  window_.add(sample.took);
  return true;
}

bool AdaptiveLimit::is_conclusive(Instant now) const {
  if (between(window_.opened, now) < std::max(shortest_window, seconds(base_))) return false;
  if (window_.is_failing()) {
    return window_.count + window_.pushbacks >= 2 * std::min(limit_, fewest_samples);
  }
  if (window_.count < fewest_samples) return false;
  if (error() < precision) return true;
  if (base_ == 0 || before_probe_) return false;
  // A rough figure is enough to lift a limit that keeps workers idle, or to see a long queue.
  const double excess = std::log(window_.latency() / aim());
  return excess > 4 * error() || (window_.pressed && excess < -error());
}

/// The relative standard error of the window's latency. A lucky run of like calls does not lower it.
double AdaptiveLimit::error() const {
  const double dilution = std::min(base_ / window_.latency(), 1.0);
  return std::sqrt(std::max(window_.noise(), noise_ * dilution * dilution) / window_.count);
}

/// Uneven work needs a longer queue to keep every worker busy.
double AdaptiveLimit::aim() const { return std::min((2 + std::min(noise_, 1.0)) * base_, ceiling()); }

double AdaptiveLimit::ceiling() const { return (lowest_base_ + timeout_) / 2; }

Duration AdaptiveLimit::calm() const { return std::max(shortest_calm, seconds(2 * latest_)); }

AdaptiveLimit::Trial AdaptiveLimit::trial(double limit) const {
  return {.limit = limit, .latency = latest_, .error = error()};
}

double AdaptiveLimit::grown(double factor, Instant now) const {
  // A dependency that pushes back does so without slowing first, so its edge is approached in small steps.
  const bool wary = between(pushed_back_, now) < shortest_calm;
  const double wanted = wary ? limit_ * 1.03 : (limit_ * std::min(factor, 2.0)) + allowance;
  return std::min(wanted, std::max(limit_, 2.0 * window_.peak));
}

double AdaptiveLimit::judge(Instant now) {
  if (window_.count > 0) latest_ = window_.latency();
  if (window_.is_failing()) return back_off(now);

  if (base_ == 0) lowest_base_ = base_ = latest_;
  seen_ += window_.count;
  if (latest_ < 2 * base_) {
    noise_ += (window_.noise() - noise_) * window_.count / std::min(seen_, window_.count + many_samples);
  }
  // Of the calls that a higher limit has just let in, the quick ones end first.
  if (!raised_ && latest_ * (1 + (3 * error())) < base_) base_ = latest_ * (1 + error());
  lowest_base_ = std::min(lowest_base_, base_);

  const bool timing_out = latest_ > aim() && 10 * window_.timeouts > window_.count;
  const bool short_of_permits = window_.pressed || between(pressed_, now) < memory;
  return short_of_permits || timing_out ? steer(now) : watch(now);
}

/// Attempts are being lost, so only as many are let in as were of use.
double AdaptiveLimit::back_off(Instant now) {
  troubled_ = now;
  probe_due_ = after(now, probe_period);
  end_experiment();
  const double carried = window_.carried(now);
  if (!window_.is_pushed_back()) return std::min(limit_ / 2, carried * aim() / latest_);
  pushed_back_ = now;
  return std::min(0.9 * limit_, carried + 1);
}

/// Every call is getting a permit, and should go on doing so unless a queue keeps growing.
double AdaptiveLimit::watch(Instant now) {
  end_experiment();
  const double rate = window_.successes / window_.seconds(now);
  // After a cold start the quick calls end first, and latency rises only until the rate has levelled off.
  const bool warming_up = rate > 1.15 * std::exchange(rate_, rate) && seen_ < many_samples;
  const bool piling_up = window_.last_in_use > window_.first_in_use && !warming_up;
  const bool drained = 4 * window_.trough <= window_.peak;

  const double weight = std::max(std::min(window_.seconds(now) / in_seconds(memory), 0.25),
                                 piling_up && !drained ? 0 : window_.count / seen_);
  blend(base_, latest_, weight);
  blend(lowest_base_, base_, weight);

  if (latest_ <= aim() || drained || !(onset_ || piling_up)) {
    onset_.reset();
    return std::max<double>(wide_open, grown(aim() / latest_, now));
  }
  // Slower work needs more permits, but only so many. A growing queue soon runs into this.
  troubled_ = now;
  if (!onset_) onset_ = trial(window_.peak);
  const double roomy_latency = std::min(3 * onset_->latency, 1.5 * ceiling());
  onset_->limit = std::max(onset_->limit, window_.carried(now) * roomy_latency / latest_);
  return onset_->limit + fewest_samples;
}

/// The limit is turning calls away, or did so lately.
double AdaptiveLimit::steer(Instant now) {
  onset_.reset();
  const bool slow = latest_ > aim();
  const bool flat = anchor_ && std::abs(std::log(latest_ / anchor_->latency)) <
                                   0.15 + (1.5 * std::hypot(error(), anchor_->error));
  if (slow && flat && limit_ <= std::max(deep_cut * anchor_->limit, 1.0)) return adopt_base(now);
  if (before_probe_) return carry_on_probe(flat, now);

  // A burst that the dependency has worked off is no overload.
  const bool drained = 8 * window_.trough <= window_.peak && latest_ < ceiling();
  const double used = std::min(limit_, (1.25 * window_.carried(now)) + 1);
  if (now >= probe_due_ && window_.pressed && !drained && used >= 2 && latest_ > 1.25 * base_ &&
      latest_ < 1.25 * aim()) {
    before_probe_ = limit_;
    anchor_ = trial(used);
    return used / 2;
  }
  if (drained || !slow) {
    anchor_.reset();
    return grown(drained ? 2 : aim() / latest_, now);
  }
  troubled_ = now;
  if (!anchor_ || (!flat && latest_ < anchor_->latency)) anchor_ = trial(used);
  // Latency that rises in spite of a cut is not our queue's, so the cut still counts. A rough rise may be
  // luck.
  if (!flat && error() < precision) anchor_ = trial(anchor_->limit);
  return std::max((used * aim() / latest_) + allowance, deep_cut * anchor_->limit);
}

/// A deep cut has not lowered latency, so the work itself has become slower.
double AdaptiveLimit::adopt_base(Instant now) {
  const double before_cuts = anchor_->limit;
  base_ = 0.75 * latest_;  // less than all, because other clients may have caused some of it
  if (limit_ < 2) lowest_base_ = base_;
  probe_due_ = after(now, probe_period);
  end_experiment();
  return before_cuts;
}

/// The limit has been halved, so that a base learnt with a queue in it is corrected.
double AdaptiveLimit::carry_on_probe(bool flat, Instant now) {
  if (latest_ < 1.1 * base_ && latest_ < 0.65 * anchor_->latency && limit_ >= 2) {
    anchor_ = trial(limit_);
    return limit_ / 2;
  }
  probe_due_ = after(now, std::max(probe_period, 10 * between(changed_, now)));
  base_ = std::max(lowest_base_, 0.9 * base_);
  const double before = *std::exchange(before_probe_, std::nullopt);
  if (flat && latest_ > aim()) return deep_cut * anchor_->limit;
  anchor_.reset();
  return before;
}

void AdaptiveLimit::end_experiment() {
  anchor_.reset();
  before_probe_.reset();
}

void AdaptiveLimit::set_limit(double limit, Instant now) {
  const bool felt = window_.pressed || limit < window_.peak;
  raised_ = felt && limit > 1.25 * limit_;
  limit_ = std::clamp(limit, 1.0, most_permits);
  window_ = {.opened = felt ? never : now};
  changed_ = now;
}

}  // namespace ballast
