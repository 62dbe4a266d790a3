#pragma once

#include <cstdint>

#include "ballast/core/detect/check_record.hpp"
#include "ballast/core/reason.hpp"
#include "ballast/core/time.hpp"

namespace ballast {

/// What is known of one endpoint. Not thread-safe: its balancer guards it.
class Health {
 public:
  /// Learns from an attempt. The result of a `trial` replaces the latency, where others only move it.
  void observe(Reason reason, Duration took, bool trial, Instant now);

  /// What choices rest on, in which a failure counts as a long latency. It rises at once and falls gradually,
  /// and is zero when it is not known.
  [[nodiscard]] Duration latency() const { return latency_; }

  /// The mean of recent healthy replies alone.
  [[nodiscard]] Duration reply_time() const { return reply_time_; }

  /// The share of roughly the last ten attempts that failed.
  [[nodiscard]] double failure_rate() const { return failure_rate_; }
  [[nodiscard]] bool is_failing() const;

  /// Notes that a rival was chosen for being much faster. Returns whether it is time for a trial all the
  /// same: without one, a single slow reply would keep traffic away for good. Trials grow rarer while the
  /// endpoint stays slow, until they are too rare to reach the 99th percentile.
  [[nodiscard]] bool pass_over(Instant now);
  /// Notes that it was as good as a rival.
  void keep_up();

  /// Each ejection soon after another lasts twice as long.
  void eject(Instant now);
  /// Also has failing checks overlooked for a while, since they may be what is wrong.
  void readmit(Instant now);
  [[nodiscard]] bool is_ejected(Instant now) const { return now < returns_at_; }

  /// Learns from an active check, and returns whether their verdict has changed. Checks that keep passing
  /// prove only that it is alive, so they undo nothing that its calls have shown.
  bool note_check(bool passed, CheckRule rule, Instant now);
  void forget_checks();
  [[nodiscard]] const CheckRecord& checks() const { return checks_; }

  /// What its supervisor knows, which neither checks nor calls overrule.
  void note_readiness(bool ready, Instant now);
  [[nodiscard]] bool is_unready() const { return unready_; }

  /// Whether it should get no calls while another can take them: it is ejected, down or not ready.
  [[nodiscard]] bool is_out(Instant now) const { return is_ejected(now) || now >= down_from_ || unready_; }

  /// The share of its usual traffic that it should get: none while ejected, and then slowly more.
  [[nodiscard]] double weight(Instant now) const;

 private:
  static constexpr std::uint32_t first_trial_gap = 16;

  void come_back(Instant now);

  Duration latency_{};
  Duration penalty_{};
  Duration reply_time_{};
  double failure_rate_ = 0;
  std::uint32_t passed_over_ = 0;
  std::uint32_t trial_gap_ = first_trial_gap;
  Instant trial_due_ = never;
  Instant returns_at_ = Instant::min();
  Instant down_from_ = never;
  Duration ejection_{};
  CheckRecord checks_;
  bool unready_ = false;
};

}  // namespace ballast
