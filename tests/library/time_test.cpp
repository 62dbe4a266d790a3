#include "support.hpp"

namespace ballast {
namespace {

TEST(RealTime, StaysWithSteadyClockAndNeverRunsBackwards) {
  using std::chrono::steady_clock;
  const Clock clock;
  Instant previous = clock.now();
  Duration worst{};
  for (const Instant end = previous + 50ms; previous < end;) {
    const Instant before = steady_clock::now();
    const Instant now = clock.now();
    worst = std::max({worst, before - now, now - steady_clock::now()});
    ASSERT_GE(now, previous);
    previous = now;
  }
  EXPECT_LT(worst, 5us);
}

TEST(RealTime, AStopTokenFiresAtTheDeadline) {
  const Policy patient{{.timeout = 1h}};
  const Policy hasty{{.timeout = 100ms}};
  EXPECT_TRUE(patient.call([&](const Attempt& outer) {
    const std::stop_token later = outer.stop_token();
    const auto result = hasty.call([](const Attempt& attempt) {
      await([stop = attempt.stop_token()] { return stop.stop_requested(); });
      return flaky();
    });
    EXPECT_EQ(result.reason(), Reason::timeout);
    EXPECT_FALSE(later.stop_requested());
  }));
  EXPECT_EQ(detail::Alarms::real().pending(), 0);
}

}  // namespace
}  // namespace ballast
