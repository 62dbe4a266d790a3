#include "ballast/tools/drill/experiment.hpp"

#include <ranges>
#include <utility>

#include <fmt/format.h>

namespace ballast::tools::drill {
namespace {

constexpr Duration shortest_window = std::chrono::seconds{1};
constexpr Duration longest_window = std::chrono::seconds{10};
/// With fewer, one unlucky call would decide.
constexpr std::uint64_t enough_calls = 10;
constexpr int most_timeline_steps = 600;

Duration timeline_step_for(const Plan& plan) {
  Duration longest = plan.steady.length + plan.recovery;
  for (const Stage& stage : plan.stages) longest += stage.length;
  return std::max<Duration>(longest / most_timeline_steps, std::chrono::seconds{1});
}

}  // namespace

Experiment::Experiment(const Plan& plan, Instant now)
    : plan_{plan}, timeline_step_{timeline_step_for(plan)}, slice_{.from = now} {
  begin(plan.steady.name, nullptr, now);
}

void Experiment::advance(Instant now, std::span<const Duration> waiting) {
  if (is_over_) return;
  close_slice(now);
  waiting_ = {};
  for (const Duration age : waiting) waiting_.add_latency(age);
  if (is_recovering_) return await_recovery(now);

  if (std::optional<Finding> breach = stage() != nullptr ? find_breach() : std::nullopt) {
    abort(std::move(*breach));
    return begin("recovery", nullptr, now);
  }
  const Stage& current = stage() != nullptr ? *stage() : plan_.steady;
  if (now >= after(phase().seen.from, current.length)) conclude(current, now);
}

void Experiment::halt(const std::string& why, Instant now) {
  if (is_over_) return;
  close_slice(now);
  phase().findings.push_back({.subject = "the drill", .expected = "runs to its end", .found = why});
  result_.abort = result_.abort.value_or(why);
  end();
}

void Experiment::close_slice(Instant now) {
  slice_.to = now;
  phase().seen += slice_;
  std::vector<Span>& timeline = result_.timeline;
  if (timeline.empty() || timeline.back().to - timeline.back().from >= timeline_step_)
    timeline.push_back({.from = slice_.from});
  timeline.back() += slice_;
  recent_.push_back(std::exchange(slice_, {.from = now}));
  while (now - recent_.front().to >= longest_window) recent_.pop_front();
}

void Experiment::begin(const std::string& name, const Stage* stage, Instant now) {
  is_recovering_ = stage == nullptr && !result_.phases.empty();
  if (is_recovering_) recent_.clear();
  result_.phases.push_back({.name = name, .stage = stage, .seen = {.from = now, .to = now}});
  if (stage != nullptr) phase().hits.resize(stage->faults.size());
}

void Experiment::conclude(const Stage& stage, Instant now) {
  std::vector<Finding>& findings = phase().findings;
  for (const Expectation& expectation : stage.expect) findings.push_back(judge(expectation, phase().seen));
  // A hypothesis that was never put to the test has not held.
  for (std::size_t index = 0; index < stage.faults.size(); ++index) {
    const config::Fault& fault = stage.faults[index].fault;
    const std::uint64_t hits = phase().hits[index];
    findings.push_back({.holds = hits > 0,
                        .subject = fault.sidecar + (fault.target().empty() ? "" : "/" + fault.target()),
                        .expected = fmt::format("{} has an effect", fault.kind_name()),
                        .found = fmt::format("{} hit{}", hits, hits == 1 ? "" : "s")});
  }
  if (phase().holds() && next_stage_ < plan_.stages.size()) {
    const Stage& next = plan_.stages[next_stage_++];
    return begin(next.name, &next, now);
  }
  if (&stage == &plan_.steady) return end();
  begin("recovery", nullptr, now);
}

void Experiment::abort(Finding breach) {
  result_.abort = fmt::format("{} was to keep {}, and had {}", breach.subject, breach.expected, breach.found);
  breach.expected = "abort unless " + breach.expected;
  phase().findings.push_back(std::move(breach));
}

void Experiment::await_recovery(Instant now) {
  const Duration taken = now - phase().seen.from;
  const bool is_late = taken >= plan_.recovery;
  if (taken < shortest_window && !is_late) return;
  std::vector<Finding>& findings = phase().findings;
  for (const Expectation& expectation : plan_.steady.expect)
    findings.push_back(judge(expectation, lately(expectation.subject)));
  const bool is_back = phase().holds();
  if (!is_back && !is_late) return findings.clear();
  findings.push_back({.holds = is_back,
                      .subject = "steady state",
                      .expected = "returns within " + simulate::text_of(plan_.recovery),
                      .found = is_back ? simulate::text_of(taken) : "not yet"});
  end();
}

void Experiment::end() {
  is_over_ = true;
  for (const Stage& stage : plan_.stages | std::views::drop(next_stage_)) result_.skipped.push_back(&stage);
}

Span Experiment::lately(const std::string& subject) const {
  Span window{.to = recent_.back().to};
  Tally& tally = window.tallies[subject];
  for (const Span& slice : recent_ | std::views::reverse) {
    window.from = slice.from;
    if (const auto seen = slice.tallies.find(subject); seen != slice.tallies.end()) tally += seen->second;
    if (window.to - window.from >= shortest_window && (tally.calls >= enough_calls || tally.memory)) break;
  }
  return window;
}

std::optional<Finding> Experiment::find_breach() const {
  for (const Expectation& expectation : plan_.abort_unless) {
    const Span window = lately(expectation.subject);
    Finding finding = judge(expectation, window);
    // Silence is no breach of a share, until it has lasted so long that nothing is known any more.
    const bool is_known = window.figure(expectation.subject, expectation.figure).has_value();
    if (!finding.holds && (is_known || window.to - window.from >= longest_window)) return finding;
  }
  return std::nullopt;
}

Finding Experiment::judge(const Expectation& expectation, Span seen) const {
  const auto& [subject, figure, bounds, line] = expectation;
  if (subject == own_load) seen.tallies[subject] += waiting_;
  const FigureKind& kind = kind_of(figure);
  const std::optional<double> value = seen.figure(subject, figure);
  const std::optional<double> steady = result_.phases.front().seen.figure(subject, figure);
  std::string expected = fmt::format("{} {}", kind.name, bounds.text);
  if (bounds.is_relative()) expected += fmt::format(" (steady: {})", kind.text_of(steady));
  return {.holds = value && bounds.hold(*value, steady),
          .subject = subject,
          .expected = std::move(expected),
          .found = value ? kind.text_of(value) : "nothing to measure"};
}

}  // namespace ballast::tools::drill
