#include "ballast/core/supervise/vitals.hpp"

#include <string_view>

#include <gtest/gtest.h>

#include "support.hpp"

namespace ballast::test {
namespace {

/// Answers the next probes, each of which must have this role: 'y' passes and 'n' fails.
void answer_probes(Vitals& vitals, ProbeRole role, std::string_view answers) {
  for (const char answer : answers) {
    ASSERT_EQ(vitals.next(vitals.next_wake()), role);
    vitals.report(role, answer == 'y');
  }
}

TEST(Vitals, WithoutProbesAWorkerIsReadyAtOnce) {
  const Vitals vitals{{}, t0};
  EXPECT_TRUE(vitals.has_started() && vitals.is_ready());
  EXPECT_EQ(vitals.next_wake(), never);
}

TEST(Vitals, StartupHoldsOffTheOthersAndIsThenOver) {
  Vitals vitals{{.startup = ProbeRules{.thresholds = {.failures = 10, .successes = 1}},
                 .liveness = ProbeRules{},
                 .readiness = ProbeRules{}},
                t0};
  answer_probes(vitals, ProbeRole::startup, "nnnnnnnnn");
  EXPECT_FALSE(vitals.has_started() || vitals.is_ready() || vitals.is_condemned());
  answer_probes(vitals, ProbeRole::startup, "y");
  EXPECT_TRUE(vitals.has_started());
  EXPECT_EQ(vitals.next(t0 + 90s), ProbeRole::liveness);
  EXPECT_EQ(vitals.next(t0 + 90s), ProbeRole::readiness);
  EXPECT_EQ(vitals.next_wake(), never);  // probes do not overlap
}

TEST(Vitals, FailedStartupCondemns) {
  Vitals vitals{{.startup = ProbeRules{}}, t0};
  answer_probes(vitals, ProbeRole::startup, "nnn");
  EXPECT_TRUE(vitals.is_condemned());
}

TEST(Vitals, OnlyFailuresInARowCondemn) {
  Vitals vitals{{.liveness = ProbeRules{.delay = 5s}}, t0};
  EXPECT_EQ(vitals.next(t0 + 4s), std::nullopt);
  answer_probes(vitals, ProbeRole::liveness, "nnynn");
  EXPECT_TRUE(vitals.is_ready());
  EXPECT_EQ(vitals.next_wake(), t0 + 55s);
  answer_probes(vitals, ProbeRole::liveness, "n");
  EXPECT_TRUE(vitals.is_condemned() && !vitals.is_ready());
  EXPECT_EQ(vitals.next_wake(), never);
}

TEST(Vitals, ReadinessComesAndGoesAndNeverCondemns) {
  Vitals vitals{{.readiness = ProbeRules{.thresholds = {.failures = 2, .successes = 2}}}, t0};
  for (const auto& [answers, ready] :
       {std::pair{"yny", false}, {"y", true}, {"nyn", true}, {"nnnnnnnnny", false}, {"y", true}}) {
    answer_probes(vitals, ProbeRole::readiness, answers);
    EXPECT_EQ(vitals.is_ready(), ready) << answers;
  }
  EXPECT_FALSE(vitals.is_condemned());
}

TEST(Vitals, ReadinessIsProbedEarlyOnlyUntilItFirstPasses) {
  Vitals vitals{{.readiness = ProbeRules{}}, t0};
  answer_probes(vitals, ProbeRole::readiness, "nnnyy");
  const Instant due = vitals.next_wake();
  EXPECT_LT(due, t0 + 11s);
  answer_probes(vitals, ProbeRole::readiness, "nnnn");
  EXPECT_EQ(vitals.next_wake(), due + 40s);
}

TEST(Vitals, APauseIsNotMadeUpForWithABurst) {
  Vitals vitals{{.liveness = ProbeRules{}}, t0};
  EXPECT_EQ(vitals.next(t0 + 1h), ProbeRole::liveness);
  vitals.report(ProbeRole::liveness, false);
  EXPECT_EQ(vitals.next_wake(), t0 + 1h + 10s);
}

TEST(Vitals, AProbeThatCouldNotBeMadeIsNotCounted) {
  Vitals vitals{{.liveness = ProbeRules{}}, t0};
  answer_probes(vitals, ProbeRole::liveness, "nn");
  vitals.discount(vitals.next(vitals.next_wake()).value());
  EXPECT_FALSE(vitals.is_condemned());
  answer_probes(vitals, ProbeRole::liveness, "n");
  EXPECT_TRUE(vitals.is_condemned());
}

TEST(Vitals, RefusesRulesThatCannotWork) {
  EXPECT_THROW((Vitals{{.liveness = ProbeRules{.thresholds = {.successes = 2}}}, t0}), std::invalid_argument);
  EXPECT_THROW((Vitals{{.readiness = ProbeRules{.interval = 0s}}, t0}), std::invalid_argument);
}

}  // namespace
}  // namespace ballast::test
