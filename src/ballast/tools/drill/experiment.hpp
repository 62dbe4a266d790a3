#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <string>

#include "ballast/tools/drill/result.hpp"

namespace ballast::tools::drill {

/// The rules of a drill, without I/O or a clock. The steady state comes first; each stage follows only if all
/// before it has held; a breach ends the faults at once; and at last the steady state must return.
///
/// Its driver tells it what it sees, calls `advance` every `tick`, and makes the sidecars follow `stage`.
class Experiment {
 public:
  static constexpr Duration tick = std::chrono::milliseconds{100};

  /// `plan` must outlive it, and its result.
  Experiment(const Plan& plan, Instant now);

  void note(const std::string& subject, const Tally& seen) { slice_.tallies[subject] += seen; }
  /// How often a fault of the present stage has had an effect so far.
  void note_hits(std::size_t fault, std::uint64_t hits) { phase().hits.at(fault) = hits; }

  /// `waiting` has the ages of the load's unanswered requests, which will take at least that long.
  void advance(Instant now, std::span<const Duration> waiting = {});
  /// Ends it without waiting for a recovery, because it can no longer be watched or is not wanted.
  void halt(const std::string& why, Instant now);

  /// Null while no fault may hold.
  [[nodiscard]] const Stage* stage() const { return is_over_ ? nullptr : result_.phases.back().stage; }
  [[nodiscard]] bool is_over() const { return is_over_; }
  [[nodiscard]] const Result& result() const { return result_; }

 private:
  [[nodiscard]] Phase& phase() { return result_.phases.back(); }
  void close_slice(Instant now);
  void begin(const std::string& name, const Stage* stage, Instant now);
  void conclude(const Stage& stage, Instant now);
  void abort(Finding breach);
  void await_recovery(Instant now);
  void end();

  /// The last second; or more, if that had too few of the subject's calls.
  [[nodiscard]] Span lately(const std::string& subject) const;
  [[nodiscard]] std::optional<Finding> find_breach() const;
  [[nodiscard]] Finding judge(const Expectation& expectation, Span seen) const;

  const Plan& plan_;
  Result result_;
  Duration timeline_step_;
  Span slice_;
  std::deque<Span> recent_;
  Tally waiting_;
  std::size_t next_stage_ = 0;
  bool is_recovering_ = false;
  bool is_over_ = false;
};

}  // namespace ballast::tools::drill
