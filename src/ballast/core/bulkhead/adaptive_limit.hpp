#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include "ballast/core/bulkhead/load_window.hpp"
#include "ballast/core/reason.hpp"
#include "ballast/core/time.hpp"

namespace ballast {

/// What one attempt says about the load on its dependency.
struct LoadSample {
  /// `cancelled` if it was abandoned, and `took` is then a lower bound.
  Reason reason = Reason::ok;
  Duration took{};
};

/// Finds how many calls a dependency can take at once. Not thread-safe: its bulkhead guards it.
///
/// It stays wide open until a queue stands at the dependency, and then aims at twice the base latency:
/// enough to keep every worker busy, and little more. Only an experiment can tell a queue from slower work,
/// so under overload it now and then halves the limit, to see whether latency follows.
class AdaptiveLimit {
 public:
  static constexpr std::uint32_t wide_open = 1024;

  explicit AdaptiveLimit(Duration call_timeout) : timeout_{LoadWindow::padded(call_timeout)} {}

  void take_timeout_of(const AdaptiveLimit& other) { timeout_ = other.timeout_; }

  [[nodiscard]] std::uint32_t limit() const { return static_cast<std::uint32_t>(std::lround(limit_)); }

  /// `in_use` counts the sample's own call.
  void observe(const LoadSample& sample, std::uint32_t in_use, Instant now);

  /// A call has found no permit. If the overload that set the limit is long over, this lifts it.
  void note_shortage(Instant now);

 private:
  /// A limit, and what was measured under it.
  struct Trial {
    double limit = 0;
    double latency = 0;
    double error = 0;
  };

  [[nodiscard]] bool record(const LoadSample& sample);
  [[nodiscard]] bool is_conclusive(Instant now) const;
  [[nodiscard]] double error() const;
  [[nodiscard]] double aim() const;
  [[nodiscard]] double ceiling() const;
  [[nodiscard]] Duration calm() const;
  [[nodiscard]] Trial trial(double limit) const;
  [[nodiscard]] double grown(double factor, Instant now) const;

  // Each of these reads the closing window, and returns the next limit.
  double judge(Instant now);
  double back_off(Instant now);
  double watch(Instant now);
  double steer(Instant now);
  double adopt_base(Instant now);
  double carry_on_probe(bool flat, Instant now);

  void end_experiment();
  void set_limit(double limit, Instant now);

  double timeout_;
  double limit_ = wide_open;
  LoadWindow window_;
  Instant changed_{};  // a window opens with the first attempt to have begun since
  bool raised_ = false;

  // Padded latencies; zero until known.
  double base_ = 0;
  double lowest_base_ = 0;  // what the base sinks back to, in case it rose because of other clients' calls
  double latest_ = 0;

  double noise_ = 0;  // at the base latency
  double seen_ = 0;   // latencies so far
  double rate_ = 0;   // of successes, in the window before

  Instant troubled_{};
  Instant pressed_{};
  Instant pushed_back_{};
  Instant probe_due_{};
  std::optional<Trial> onset_;   // of slowness, while no call is being refused
  std::optional<Trial> anchor_;  // what later cuts are compared with
  std::optional<double> before_probe_;
};

}  // namespace ballast
