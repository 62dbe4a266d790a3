#include "ballast/core/endpoints/balancer.hpp"

#include <algorithm>
#include <vector>

#include <gtest/gtest.h>

#include "support.hpp"

namespace ballast::test {
namespace {

/// Endpoints that behave as the test says, behind a balancer.
struct Group {
  struct Replica {
    Reason reason = Reason::ok;
    Duration latency = 2ms;
  };

  explicit Group(std::size_t size) : replicas(size), balancer{size} {}

  /// Makes calls one after another, and returns how many each endpoint got.
  std::vector<int> serve(int calls, Duration gap = 1ms) {
    std::vector<int> got(replicas.size());
    for (int i = 0; i < calls; ++i) {
      Balancer::Lease lease = balancer.choose(now += gap, random);
      const Replica& replica = replicas.at(lease.endpoint());
      ++got.at(lease.endpoint());
      lease.report(replica.reason, replica.latency, now);
    }
    return got;
  }

  void serve_until_first_is_ejected() {
    for (int i = 0; i < 20'000 && !balancer.status(now)[0].ejected; ++i) serve(1);
  }

  void check(std::uint32_t endpoint, bool passed, int times = 3) {
    for (int i = 0; i < times; ++i) balancer.note_check(endpoint, passed, {}, now);
  }

  std::ptrdiff_t ejected() {
    return std::ranges::count(balancer.status(now), true, &EndpointStatus::ejected);
  }

  std::vector<Replica> replicas;
  Balancer balancer;
  Random random{1};
  Instant now = t0;
};

TEST(Balancer, HealthyEndpointsShareTheLoadDespiteSmallDifferences) {
  Group group{3};
  group.replicas[0].latency = 3ms;
  for (const int got : group.serve(3000)) EXPECT_NEAR(got, 1000, 100);
}

TEST(Balancer, PrefersTheLessBusyAndForgetsADroppedLease) {
  Group group{2};
  Balancer::Lease held = group.balancer.choose(t0, group.random);
  const std::uint32_t busy = held.endpoint();
  EXPECT_EQ(group.serve(100)[busy], 0);
  held = {};
  EXPECT_NEAR(group.serve(1000)[busy], 500, 60);
}

TEST(Balancer, AvoidsASlowEndpointWhichWinsTrafficBackWhenItRecovers) {
  Group group{3};
  group.replicas[0].latency = 200ms;
  EXPECT_LT(group.serve(5000)[0], 25);
  group.replicas[0].latency = 2ms;
  group.serve(2000);
  EXPECT_NEAR(group.serve(3000)[0], 1000, 100);
}

TEST(Balancer, TriesASlowEndpointAgainEvenUnderLightTraffic) {
  Group group{2};
  group.replicas[0].latency = 200ms;
  group.serve(5000);
  group.replicas[0].latency = 2ms;
  EXPECT_GT(group.serve(100, 1s)[0], 30);
}

TEST(Balancer, AvoidsAnEndpointWhoseCallersHaveAlwaysGivenUp) {
  Group group{2};
  group.replicas[0] = {.reason = Reason::cancelled, .latency = 300ms};
  EXPECT_LT(group.serve(1000)[0], 20);
  EXPECT_EQ(group.ejected(), 0);
}

TEST(Balancer, EjectsOneOfTwoAndReturnsItSlowly) {
  Group group{2};
  group.replicas[0].reason = Reason::failed;
  group.serve_until_first_is_ejected();
  group.replicas[0].reason = Reason::ok;
  EXPECT_EQ(group.serve(9999)[0], 0);
  EXPECT_NEAR(group.serve(1000)[0], 50, 25);
  group.serve(9000);
  EXPECT_NEAR(group.serve(1000)[0], 500, 60);
}

TEST(Balancer, EjectsForTwiceAsLongAfterARelapse) {
  Group group{2};
  group.replicas[0].reason = Reason::failed;
  for (const Duration span : {10s, 20s, 40s, 80s, 80s}) {
    group.serve_until_first_is_ejected();
    group.now += span - 1ms;
    EXPECT_EQ(group.ejected(), 1);
    group.now += 1ms;
    EXPECT_EQ(group.ejected(), 0);
  }
}

TEST(Balancer, AvoidsAndEjectsADeadEndpointBesideAFlakyOne) {
  for (const std::uint32_t failures_in_ten : {1U, 3U}) {
    Group group{2};
    group.replicas[0].reason = Reason::unreachable;
    int to_the_dead = 0;
    for (int i = 0; i < 10'000; ++i) {
      group.replicas[1].reason = group.random.below(10) < failures_in_ten ? Reason::failed : Reason::ok;
      to_the_dead += group.serve(1, 10ms)[0];
    }
    EXPECT_LT(to_the_dead, 100);
    EXPECT_GT(group.balancer.status(group.now)[0].ejections, 0U);
    EXPECT_EQ(group.balancer.status(group.now)[1].ejections, 0U);
  }
}

TEST(Balancer, NeverEjectsTheLastEndpoint) {
  Group group{2};
  group.replicas[0].reason = Reason::failed;
  group.serve_until_first_is_ejected();
  group.replicas[1].reason = Reason::failed;
  group.serve(5);
  EXPECT_EQ(group.ejected(), 0);
}

TEST(Balancer, EjectsNobodyWhenAllFailAlike) {
  for (const std::size_t size : {1U, 2U, 5U}) {
    Group group{size};
    group.serve(100);
    for (Group::Replica& replica : group.replicas) replica.reason = Reason::failed;
    group.serve(1000);
    for (const EndpointStatus& endpoint : group.balancer.status(group.now)) EXPECT_EQ(endpoint.ejections, 0U);
  }
}

TEST(Balancer, UsesEveryOneOfAThousandEndpointsAndSparesTheFailing) {
  Group group{1000};
  for (std::size_t i = 0; i < 1000; i += 10) group.replicas[i].reason = Reason::failed;
  const std::vector<int> got = group.serve(30'000, 10us);
  for (std::size_t i = 0; i < 1000; ++i) {
    EXPECT_TRUE(i % 10 == 0 ? got[i] <= 8 : got[i] >= 10 && got[i] <= 70) << i << " got " << got[i];
  }
}

TEST(CheckRecord, ChangesItsVerdictOnlyAfterARunUnlessNoCheckHasPassedYet) {
  const auto verdicts = [](std::string_view results) {
    CheckRecord record;
    std::string seen;
    for (const char result : results) {
      const bool was_down = record.is_down();
      const bool changed = record.note(result == '+', {.failures = 3, .successes = 2});
      EXPECT_EQ(changed, was_down != record.is_down());
      seen += record.is_down() ? 'd' : 'u';
    }
    return seen;
  };
  EXPECT_EQ(verdicts("+--+---+-++"), "uuuuuuddddu");
  EXPECT_EQ(verdicts("--+--"), "dduuu");
}

TEST(Balancer, AnEndpointThatIsDownGetsNoCallsAndComesBackSlowly) {
  Group group{3};
  group.check(0, false);
  EXPECT_EQ(group.serve(1000, 1s)[0], 0);
  group.check(0, true);
  EXPECT_NEAR(group.serve(1000)[0], 40, 30);
  group.now += 10s;
  EXPECT_NEAR(group.serve(3000)[0], 1000, 100);

  group.replicas[0].reason = Reason::unreachable;
  group.serve_until_first_is_ejected();
  EXPECT_EQ(group.ejected(), 1);
}

TEST(Balancer, PassingChecksDoNotSaveAnEndpointThatFailsItsCallsButARestartDoes) {
  Group group{2};
  group.replicas[0].reason = Reason::unreachable;
  group.serve_until_first_is_ejected();
  group.check(0, true, 100);
  EXPECT_EQ(group.serve(1000)[0], 0);

  group.check(0, false);
  group.replicas[0].reason = Reason::ok;
  group.check(0, true);
  EXPECT_GT(group.serve(1000)[0], 20);
}

TEST(Balancer, CallsAreStillSpreadWhenEveryEndpointIsDown) {
  Group group{3};
  for (std::uint32_t endpoint = 0; endpoint < 3; ++endpoint) group.check(endpoint, false);
  for (const int got : group.serve(3000)) EXPECT_NEAR(got, 1000, 100);
  group.replicas[0].reason = Reason::unreachable;
  EXPECT_LT(group.serve(3000)[0], 30);
}

TEST(Balancer, ChecksAreOverlookedWhenTheLastEndpointThatPassesThemFailsItsCalls) {
  Group group{2};
  group.replicas[0].reason = Reason::unreachable;
  group.check(0, true);
  group.check(1, false);
  EXPECT_LT(group.serve(60'000)[0], 100);
  EXPECT_EQ(group.ejected(), 0);
}

TEST(Balancer, AnEjectedEndpointThatStillFailsWinsNoTrafficWhenItsLastPeerGoesDown) {
  Group group{2};
  group.replicas[0].reason = Reason::failed;
  group.serve_until_first_is_ejected();
  group.check(1, false);
  EXPECT_LT(group.serve(5000)[0], 50);
}

TEST(Balancer, AnEndpointThatIsNotReadyGetsNoCallsWhateverItsChecksSay) {
  Group group{2};
  group.balancer.note_readiness(0, false, group.now);
  group.check(0, true);
  group.balancer.forget_checks();
  EXPECT_EQ(group.serve(1000)[0], 0);
  group.balancer.note_readiness(0, true, group.now);
  group.now += 10s;
  EXPECT_NEAR(group.serve(1000)[0], 500, 60);
}

TEST(Balancer, VerdictsOfChecksAreTakenOverUntilTheyAreForgotten) {
  Group earlier{2};
  earlier.check(0, false);
  Group later{2};
  using Names = std::vector<std::string>;
  later.balancer.take_over(Names{"c", "a"}, earlier.balancer, Names{"a", "b"});
  EXPECT_EQ(later.serve(100)[1], 0);
  later.balancer.forget_checks();
  EXPECT_NEAR(later.serve(1000)[1], 500, 60);
}

}  // namespace
}  // namespace ballast::test
