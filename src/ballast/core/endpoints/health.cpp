#include "ballast/core/endpoints/health.hpp"

#include <algorithm>

namespace ballast {
namespace {

using namespace std::chrono_literals;

constexpr double weight_of_newest = 0.1;
constexpr double failing_rate = 0.4;    // five failures in a row reach it
constexpr double probation_rate = 0.3;  // two do, from here

// A failure is charged as a long latency, or an endpoint that fails quickly would attract traffic.
// The charge doubles with each failure in a row, which tells a dead endpoint from a flaky one.
constexpr Duration least_penalty = 1s;
constexpr Duration greatest_penalty = 64s;

// An attempt abandoned sooner would make an endpoint of unknown latency look fast.
constexpr Duration telling_abandonment = 50ms;

constexpr std::uint32_t longest_trial_gap = 1024;
constexpr Duration longest_without_trial = 10s;

constexpr Duration first_ejection = 10s;
constexpr Duration longest_ejection = 80s;
constexpr Duration forgiven_after = 60s;
constexpr Duration slow_return = 10s;
constexpr double least_weight = 0.1;
constexpr Duration checks_overlooked_for = 10s;

}  // namespace

void Health::observe(Reason reason, Duration took, bool trial, Instant now) {
  if (is_refusal(reason)) return;
  took = std::max(took, Duration{1});
  if (is_healthy(reason)) {
    latency_ = trial || took > latency_ ? took : latency_ - ((latency_ - took) / 4);
    reply_time_ += reply_time_ == Duration::zero() ? took : (took - reply_time_) / 8;
    penalty_ = {};
    failure_rate_ -= weight_of_newest * failure_rate_;
  } else if (is_failure(reason) || reason == Reason::overloaded) {
    penalty_ = std::clamp(2 * penalty_, least_penalty, greatest_penalty);
    latency_ = std::max(took, penalty_);
    if (is_failure(reason)) failure_rate_ += weight_of_newest * (1 - failure_rate_);
  } else if (latency_ > Duration::zero() || took >= telling_abandonment) {
    latency_ = std::max(latency_, took);  // an abandoned attempt would have taken at least this long
  }
  trial_due_ = after(now, longest_without_trial);
}

bool Health::is_failing() const { return failure_rate_ >= failing_rate; }

bool Health::pass_over(Instant now) {
  if (++passed_over_ < trial_gap_ && now < trial_due_) return false;
  passed_over_ = 0;
  trial_gap_ = std::min(2 * trial_gap_, longest_trial_gap);
  trial_due_ = after(now, longest_without_trial);
  return true;
}

void Health::keep_up() {
  passed_over_ = 0;
  trial_gap_ = first_trial_gap;
}

void Health::eject(Instant now) {
  const bool relapsed = now < after(returns_at_, forgiven_after);
  ejection_ = relapsed ? std::clamp(2 * ejection_, first_ejection, longest_ejection) : first_ejection;
  returns_at_ = after(now, ejection_);
  latency_ = penalty_ = {};
  failure_rate_ = probation_rate;
}

void Health::readmit(Instant now) {
  returns_at_ = std::min(returns_at_, now);
  if (checks_.is_down()) down_from_ = after(now, checks_overlooked_for);
}

bool Health::note_check(bool passed, CheckRule rule, Instant now) {
  if (!checks_.note(passed, rule)) return false;
  down_from_ = passed ? never : Instant::min();
  if (passed) come_back(now);
  return true;
}

void Health::note_readiness(bool ready, Instant now) {
  if (ready && unready_) come_back(now);
  unready_ = !ready;
}

/// It has been away, which explains the calls that failed. It comes back as from an ejection.
void Health::come_back(Instant now) {
  returns_at_ = now;
  latency_ = penalty_ = {};
  failure_rate_ = std::min(failure_rate_, probation_rate);
}

void Health::forget_checks() {
  checks_ = {};
  down_from_ = never;
}

double Health::weight(Instant now) const {
  if (now >= after(returns_at_, slow_return)) return 1;
  return is_ejected(now) ? 0
                         : std::max(least_weight, in_seconds(now - returns_at_) / in_seconds(slow_return));
}

}  // namespace ballast
