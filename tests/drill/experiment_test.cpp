#include "ballast/tools/drill/experiment.hpp"

#include <cmath>

#include <gmock/gmock.h>

namespace ballast::tools::drill {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view two_stages = R"(
sidecars: {orders: 127.0.0.1:9911}
load: {to: 127.0.0.1:8080, rate: 100/s}
steady: {for: 5s, expect: {success: at least 99%}}
abort_unless: {success: at least 50%, p99: at most 2s}
expect: {p99: at most 2x steady + 5ms}
recovery: 10s
stages:
  - {name: narrow, for: 10s, faults: {inject: reset, dependency: coupons, share: 10%}}
  - {name: wide, for: 10s, faults: {inject: reset, dependency: coupons}}
)";

Tally calls(std::uint64_t all, std::uint64_t good, Duration latency = 10ms) {
  Tally tally{.calls = all, .good = good};
  tally.add_latency(latency, all);
  return tally;
}

class Drill : public testing::Test {
 protected:
  /// Every tick brings the same, until the span or the experiment is over.
  void pass(Duration span, const Tally& seen = calls(10, 10), std::uint64_t hits = 1) {
    for (const Instant end = now + span; now < end && !experiment.is_over();) {
      experiment.note(std::string{own_load}, seen);
      if (experiment.stage() != nullptr) experiment.note_hits(0, hits);
      experiment.advance(now += Experiment::tick, waiting);
    }
  }

  [[nodiscard]] std::vector<std::string> phases() const {
    std::vector<std::string> names;
    names.reserve(result.phases.size());
    for (const Phase& phase : result.phases) names.push_back(phase.name + (phase.holds() ? "" : " fails"));
    return names;
  }

  Plan plan = parse(two_stages, "drill.yaml").value();
  Instant now{1h};
  std::vector<Duration> waiting;
  Experiment experiment{plan, now};
  const Result& result = experiment.result();
};

TEST_F(Drill, StagesWidenWhileAllHolds) {
  pass(4900ms);
  EXPECT_EQ(experiment.stage(), nullptr);
  pass(1min, calls(10, 10, 24ms));
  EXPECT_THAT(phases(), ElementsAre("steady state", "narrow", "wide", "recovery"));
  EXPECT_TRUE(result.has_passed());
  EXPECT_EQ(now, Instant{1h + 26s});
}

TEST_F(Drill, NothingIsInjectedWithoutASteadyState) {
  pass(1min, calls(10, 9));
  EXPECT_THAT(phases(), ElementsAre("steady state fails"));
  EXPECT_EQ(result.skipped.size(), 2);
}

TEST_F(Drill, NoTrafficIsNoSteadyState) {
  pass(1min, {});
  EXPECT_EQ(result.phases.at(0).findings.at(0).found, "nothing to measure");
  EXPECT_FALSE(result.has_passed());
}

TEST_F(Drill, ARefutedHypothesisStopsTheWidening) {
  pass(5s);
  pass(1min, calls(10, 10, 26ms));
  EXPECT_THAT(phases(), ElementsAre("steady state", "narrow fails", "recovery"));
  EXPECT_THAT(result.skipped, ElementsAre(&plan.stages[1]));
  EXPECT_FALSE(result.abort);
}

TEST_F(Drill, AFaultThatHitNothingProvesNothing) {
  pass(1min, calls(10, 10), 0);
  EXPECT_THAT(phases(), ElementsAre("steady state", "narrow fails", "recovery"));
}

TEST_F(Drill, EvenASlightBreachEndsTheFaultsWithinASecond) {
  pass(13s);
  pass(1s, calls(100, 40));
  EXPECT_EQ(experiment.stage(), nullptr);
  EXPECT_THAT(result.abort.value_or(""), HasSubstr("success at least 50%"));
  pass(1min);
  EXPECT_THAT(phases(), ElementsAre("steady state", "narrow fails", "recovery"));
}

TEST_F(Drill, RequestsThatHangAreABreachBeforeTheyEnd) {
  pass(6s);
  waiting.assign(20, 2100ms);
  pass(Experiment::tick);
  EXPECT_THAT(result.abort.value_or(""), HasSubstr("p99"));
}

TEST_F(Drill, OneFailureInThinTrafficIsNoBreachButLongSilenceIs) {
  pass(5s);
  pass(2s, {});
  pass(Experiment::tick, calls(1, 0));
  pass(2s, {});
  EXPECT_FALSE(result.abort);
  pass(6s, {});
  EXPECT_THAT(result.abort.value_or(""), HasSubstr("success"));
}

TEST_F(Drill, TheSteadyStateMustReturnInTime) {
  pass(25s);
  pass(1min, calls(10, 8));
  EXPECT_THAT(phases(), ElementsAre("steady state", "narrow", "wide", "recovery fails"));
  EXPECT_EQ(now, Instant{1h + 35s});
}

TEST_F(Drill, AHaltEndsItAtOnce) {
  pass(6s);
  experiment.halt("it was interrupted", now);
  EXPECT_TRUE(experiment.is_over());
  EXPECT_EQ(experiment.stage(), nullptr);
  EXPECT_THAT(phases(), ElementsAre("steady state", "narrow fails"));
}

TEST(Figures, ABreakerOpensAtItsFirstSighting) {
  Tally tally{.opened = never};
  EXPECT_TRUE(std::isinf(tally.figure(Figure::breaker_opens, Instant{1s}, Instant{9s}).value()));
  tally += {.opened = Instant{4s}};
  tally += {.opened = Instant{5s}};
  EXPECT_EQ(tally.figure(Figure::breaker_opens, Instant{1s}, Instant{9s}), 3);
}

TEST(Figures, LatenciesTakeLittleRoomAndAreNeverRoundedDown) {
  Tally tally;
  for (Duration latency = 1ms; latency <= 1s; latency += 10us) tally.add_latency(latency);
  EXPECT_LT(tally.latencies.size(), 3000);
  EXPECT_DOUBLE_EQ(tally.figure(Figure::p99, {}, {}).value(), 0.991);
}

}  // namespace
}  // namespace ballast::tools::drill
