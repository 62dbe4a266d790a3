// Counts the mistakes of phi, and of a fixed timeout that is given the same mean detection time on each
// trace. Usage: detect_bench [FIRST_SEED]

#include <array>
#include <cstdio>
#include <span>

#include "ballast/core/detect/fixed.hpp"
#include "ballast/core/detect/phi.hpp"
#include "ballast/core/text.hpp"
#include "ballast/tools/detect/quality.hpp"
#include "shapes.hpp"

namespace ballast::bench {
namespace {

using namespace std::chrono_literals;
using tools::detect::Quality;
using tools::detect::replay;
using tools::detect::replay_start;

/// The detector's constants were chosen on seed 1.
constexpr std::uint64_t usual_first_seed = 101;
constexpr std::uint64_t traces = 10;
constexpr Duration trace_length = 5 * 24h;
constexpr std::array thresholds{2.0, 3.0, 4.0, 5.0, 8.0};

/// With fewer mistakes than this on both sides, their ratio is mostly chance.
constexpr std::size_t enough_mistakes = 20;

/// Knows the whole trace beforehand, as no real timeout does, and errs on the slow side.
Quality fixed_timeout_like(const Quality& phi, std::span<const Duration> gaps) {
  for (Duration timeout = phi.mean_detection;;) {
    FixedDetector detector{{.interval = timeout, .missed = 1, .margin = 0s}, replay_start};
    const Quality quality = replay(detector, gaps);
    if (quality.mean_detection >= phi.mean_detection) return quality;
    // The mean grows no faster than the timeout, so this overshoots by a millisecond at most.
    timeout += phi.mean_detection - quality.mean_detection + 1ms;
  }
}

struct Score {
  Duration phi_detection{};
  Duration fixed_detection{};
  std::size_t phi_mistakes = 0;
  std::size_t fixed_mistakes = 0;

  void add(double threshold, std::span<const Duration> gaps) {
    PhiDetector detector{{.interval = 1s, .threshold = threshold}, replay_start};
    const Quality phi = replay(detector, gaps);
    const Quality fixed = fixed_timeout_like(phi, gaps);
    phi_detection += phi.mean_detection;
    fixed_detection += fixed.mean_detection;
    phi_mistakes += phi.mistakes;
    fixed_mistakes += fixed.mistakes;
  }

  [[nodiscard]] const char* verdict() const {
    if (std::max(phi_mistakes, fixed_mistakes) < enough_mistakes) return "too few to tell";
    if (2 * phi_mistakes <= fixed_mistakes) return "halved";
    return phi_mistakes < fixed_mistakes ? "fewer, NOT halved" : "NO FEWER";
  }
};

void measure(const Shape& shape, std::uint64_t first_seed) {
  std::array<Score, thresholds.size()> scores{};
  for (std::uint64_t trace = 0; trace < traces; ++trace) {
    const std::vector<Duration> gaps = gaps_of(shape, first_seed + trace, trace_length);
    for (std::size_t i = 0; i < scores.size(); ++i) scores.at(i).add(thresholds.at(i), gaps);
  }
  std::printf("%.*s (%s, %s)\n", static_cast<int>(shape.name.size()), shape.name.data(),
              shape.load_changes ? "load changes" : "constant load",
              shape.tuned_on ? "tuned on" : "held out");
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const Score& score = scores.at(i);
    std::printf("%9.0f %9.3f %9.3f %9zu %9zu  %s\n", thresholds.at(i),
                in_seconds(score.phi_detection) / traces, in_seconds(score.fixed_detection) / traces,
                score.phi_mistakes, score.fixed_mistakes, score.verdict());
  }
}

}  // namespace
}  // namespace ballast::bench

int main(int argc, char** argv) {
  using namespace ballast::bench;
  const auto first_seed = argc > 1 ? ballast::whole_number(argv[1]) : usual_first_seed;
  if (!first_seed || argc > 2) {
    std::fputs("Usage: ./dev bench detect [FIRST_SEED]\n", stderr);
    return 2;
  }
  std::printf("%9s %19s %19s\n%9s %9s %9s %9s %9s\n", "", "DETECTION, SECONDS", "MISTAKES", "THRESHOLD",
              "PHI", "FIXED", "PHI", "FIXED");
  for (const Shape& shape : shapes()) measure(shape, *first_seed);
}
