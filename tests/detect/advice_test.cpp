#include "ballast/tools/detect/advice.hpp"

#include <gtest/gtest.h>

namespace ballast::tools::detect {
namespace {

using namespace std::chrono_literals;

Quality with_timeout_of_two_seconds(const std::vector<Duration>& gaps, Duration outage = forever) {
  FixedDetector detector{{.interval = 1s, .missed = 2, .margin = 0s}, replay_start};
  return replay(detector, gaps, outage);
}

TEST(Replay, MeasuresDetectionAndMistakes) {
  const Quality calm = with_timeout_of_two_seconds({1s, 1s, 1s});
  EXPECT_EQ(calm.mean_detection, 1500ms);
  EXPECT_EQ(calm.worst_detection, 2s);
  EXPECT_EQ(calm.between_mistakes, std::nullopt);

  const Quality rough = with_timeout_of_two_seconds({1s, 3s, 1s, 5s, 2s, 1min}, 1min);
  EXPECT_EQ(rough.mistakes, 2);
  EXPECT_EQ(rough.between_mistakes, 6s);
  EXPECT_EQ(rough.mistake_duration, 2s);
  // Trusted for 2 s in which a crash takes 1.5 s to see, and for 6 s in which it takes 1 s.
  EXPECT_EQ(rough.mean_detection, 1125ms);
}

TEST(Advice, FollowsTheGoal) {
  const auto trial = [](Duration detection, std::size_t mistakes) {
    const auto between = mistakes > 0 ? std::optional<Duration>{600min / mistakes} : std::nullopt;
    return Trial{.settings = {},
                 .quality = {.mean_detection = detection, .mistakes = mistakes, .between_mistakes = between}};
  };
  const std::vector trials{trial(1s, 100), trial(3s, 20), trial(2s, 10), trial(4s, 0), trial(5s, 0)};
  EXPECT_EQ(recommend(trials, {.mistake_every = 1h}), &trials[2]);
  EXPECT_EQ(recommend(trials, {.mistake_every = 2h}), &trials[3]);
  EXPECT_EQ(recommend(trials, {.detect_in = 3s}), &trials[2]);
  EXPECT_EQ(recommend(trials, {.detect_in = 9s}), &trials[4]);
  EXPECT_EQ(recommend(trials, {.detect_in = 3s, .mistake_every = 2h}), nullptr);
}

}  // namespace
}  // namespace ballast::tools::detect
