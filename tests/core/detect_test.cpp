#include <cmath>
#include <stdexcept>

#include <gtest/gtest.h>

#include "ballast/core/detect/fixed.hpp"
#include "ballast/core/detect/phi.hpp"
#include "ballast/core/detect/waking_clock.hpp"
#include "ballast/core/random.hpp"
#include "support.hpp"

namespace ballast::test {
namespace {

/// A peer that is due once a second, and the detector that listens to it.
struct Heartbeats {
  /// Returns how often the detector suspected the peer meanwhile.
  int send(int count, double loss = 0, Duration jitter = {}, Duration interval = 1s) {
    int mistakes = 0;
    for (int i = 0; i < count; ++i) {
      sent += interval;
      if (random.fraction() < loss) continue;
      const Instant arrival = sent + random.within({}, jitter);
      if (detector.suspects(arrival)) ++mistakes;
      detector.heard(arrival);
    }
    return mistakes;
  }

  [[nodiscard]] double patience() const { return in_seconds(detector.suspect_at() - detector.last_heard()); }

  PhiDetector detector{{}, t0};
  Instant sent = t0;
  Random random{1};
};

TEST(FixedDetector, SuspectsOnceTheLastAllowedHeartbeatIsOverdue) {
  FixedDetector detector{{.interval = 1s, .missed = 3}, t0};
  EXPECT_FALSE(detector.suspects(t0 + 3499ms));
  EXPECT_TRUE(detector.suspects(t0 + 3500ms));
  detector.heard(t0 + 1h);
  detector.heard(t0);
  EXPECT_EQ(detector.suspect_at(), t0 + 1h + 3500ms);
  EXPECT_EQ(detector.suspicion(t0 + 1h + 2s), 2);
  EXPECT_EQ((FixedDetector{{.interval = forever}, t0}.suspect_at()), never);
}

TEST(Detectors, RefuseSettingsThatCannotWork) {
  EXPECT_THROW((FixedDetector{{.interval = 0s}, t0}), std::invalid_argument);
  EXPECT_THROW((FixedDetector{{.missed = 0}, t0}), std::invalid_argument);
  EXPECT_THROW((PhiDetector{{.interval = -1s}, t0}), std::invalid_argument);
  EXPECT_THROW((PhiDetector{{.threshold = std::nan("")}, t0}), std::invalid_argument);
}

TEST(PhiDetector, IsSmall) { EXPECT_LE(sizeof(PhiDetector), 64U); }

TEST(PhiDetector, IsFiniteAndNeverFallsDuringSilenceWhateverItHasHeard) {
  for (const Duration gap : std::initializer_list<Duration>{0s, 1ns, 300ms, 1s, 1h, 24h}) {
    for (const int count : {0, 1, 2, 5000}) {
      Heartbeats peer;
      peer.send(count, 0, {}, gap);
      double before = 0;
      for (Duration silence = 1ms; silence < 400 * 24h; silence += silence / 20) {
        const double phi = peer.detector.suspicion(peer.sent + silence);
        ASSERT_TRUE(std::isfinite(phi));
        ASSERT_GE(phi, before);
        before = phi;
      }
      EXPECT_GT(before, 8);
      EXPECT_TRUE(std::isfinite(peer.detector.suspicion(never)));
    }
  }
}

TEST(PhiDetector, ReachesEachLevelWhenItsPatienceSaysSo) {
  Heartbeats peer;
  for (int round = 0; round < 200; ++round) {
    peer.send(50, peer.random.fraction() / 2, peer.random.within({}, 900ms));
    const double phi = 0.1 + (20 * peer.random.fraction());
    const Instant reached = peer.detector.last_heard() + peer.detector.patience(phi);
    ASSERT_LT(peer.detector.suspicion(reached - 1us), phi);
    ASSERT_GE(peer.detector.suspicion(reached + 1us), phi);
  }
}

TEST(PhiDetector, StartsCautiousAndOutlastsThreeLossesEvenAfterAPerfectRecord) {
  Heartbeats peer;
  EXPECT_NEAR(peer.patience(), 8.5, 1);
  peer.send(10'000);
  EXPECT_GT(peer.patience(), 4.0);
  EXPECT_LT(peer.patience(), 4.5);
}

TEST(PhiDetector, ConvictsNoLivePeerOnALossyNetworkAndTightensWhenThatMends) {
  Heartbeats peer;
  EXPECT_EQ(peer.send(50'000, 0.05, 300ms), 0);
  EXPECT_EQ(peer.send(50'000, 0.3, 300ms), 0);
  EXPECT_GT(peer.patience(), 10);
  peer.send(150'000);
  EXPECT_LT(peer.patience(), 5);
}

TEST(PhiDetector, MakesNoMoreMistakesThanItsThresholdPromises) {
  Heartbeats peer{.detector = {{.threshold = 3}, t0}};
  const int mistakes = peer.send(100'000, 0.05, 200ms);
  EXPECT_GT(mistakes, 10);
  EXPECT_LT(mistakes, 100);
}

TEST(PhiDetector, LearnsNothingFromAnOutageOrFromTheBurstAfterIt) {
  Heartbeats peer;
  peer.send(1000);
  const double before = peer.patience();
  EXPECT_EQ(peer.send(1, 0, {}, 1min), 1);
  peer.send(60, 0, {}, 1ms);
  EXPECT_EQ(peer.patience(), before);
}

TEST(PhiDetector, FollowsAPeerThatChangesItsInterval) {
  for (const Duration interval : std::initializer_list<Duration>{400ms, 3s, 20s}) {
    Heartbeats peer;
    peer.send(1000);
    EXPECT_LT(peer.send(3000, 0, {}, interval), 10);
    EXPECT_NEAR(peer.patience() / in_seconds(interval), 4.5, 1.5) << in_seconds(interval);
  }
}

TEST(WakingClock, KeepsAPausedObserverFromConvictingTheLivingButNotTheDead) {
  WakingClock clock{100ms, t0};
  PhiDetector living{{}, t0};
  FixedDetector dead{{}, t0};
  EXPECT_EQ(clock.read(t0 + 150ms), t0 + 150ms);

  Instant now = t0 + 150ms + 1h;
  EXPECT_EQ(clock.read(now), t0 + 250ms);
  EXPECT_FALSE(dead.suspects(clock.read(now)));
  EXPECT_EQ(clock.real_time_of(dead.suspect_at()), now + 3250ms);
  for (int tick = 1; tick <= 40; ++tick) {
    const Instant waking = clock.read(now += 100ms);
    ASSERT_FALSE(living.suspects(waking));
    if (tick % 10 == 0) living.heard(waking);
  }
  EXPECT_TRUE(dead.suspects(clock.read(now)));
}

}  // namespace
}  // namespace ballast::test
