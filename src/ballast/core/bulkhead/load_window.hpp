#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "ballast/core/time.hpp"

namespace ballast {

/// The attempts that ended during a short span, summed up for an adaptive limit.
///
/// Latencies are averaged as square roots. A plain mean would follow the few calls of a heavy tail, and a
/// median would miss a queue that only some of the calls have to join.
struct LoadWindow {
  /// Added to every latency, so that a scheduler's jitter does not count as a queue at a fast dependency.
  static constexpr Duration padding = std::chrono::milliseconds{10};

  /// In seconds, as all latencies here are.
  [[nodiscard]] static double padded(Duration span) { return in_seconds(span) + in_seconds(padding); }

  void add(Duration took) {
    const double root = std::sqrt(padded(took));
    if (count++ > 0) squared_steps += (root - last_root) * (root - last_root);
    roots += root;
    last_root = root;
  }

  void note_in_use(std::uint32_t in_use) {
    if (peak == 0) first_in_use = in_use;
    last_in_use = in_use;
    peak = std::max(peak, in_use);
    trough = std::min(trough, in_use);
  }

  [[nodiscard]] double latency() const { return (roots / count) * (roots / count); }

  /// The variance of one latency, relative to `latency`. It comes from the steps between neighbours, so that
  /// a growing queue is not mistaken for noise.
  [[nodiscard]] double noise() const { return 2 * squared_steps * count / (roots * roots); }

  [[nodiscard]] double seconds(Instant now) const { return in_seconds(between(opened, now)); }

  /// How many successful attempts ran at once, on average (Little's law).
  [[nodiscard]] double carried(Instant now) const { return busy / seconds(now); }

  [[nodiscard]] bool is_pushed_back() const { return 3 * pushbacks > count; }
  [[nodiscard]] bool is_failing() const { return successes == 0 || timeouts > successes || is_pushed_back(); }

  Instant opened = never;
  double count = 0;
  double successes = 0;
  double timeouts = 0;
  double pushbacks = 0;  // answers that asked for less load; they have no latency, and are not in `count`
  double busy = 0;       // the time that the successes took
  double roots = 0;
  double last_root = 0;
  double squared_steps = 0;
  std::uint32_t first_in_use = 0;
  std::uint32_t last_in_use = 0;
  std::uint32_t peak = 0;
  std::uint32_t trough = std::numeric_limits<std::uint32_t>::max();
  /// Some call found no permit.
  bool pressed = false;
};

}  // namespace ballast
