#include "ballast/library/time/precise_now.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <string>

namespace ballast::detail {

#if defined(__x86_64__) && defined(__linux__)

namespace {

constexpr Duration anchor_life = std::chrono::milliseconds{1};
constexpr double tolerated_drift = 0.0005;       // half a microsecond in an anchor's life
constexpr std::uint64_t longest_reading = 1000;  // in ticks; a slower one was interrupted

std::uint64_t ticks() { return __builtin_ia32_rdtsc(); }

/// The kernel has then checked that the counter is steady, and the same on every core.
bool kernel_trusts_ticks() {
  static const bool trusted = [] {
    std::string source;
    std::ifstream{"/sys/devices/system/clocksource/clocksource0/current_clocksource"} >> source;
    return source == "tsc";
  }();
  return trusted;
}

/// What only the slow path needs to know of this thread's line.
struct Survey {
  Instant anchor{};
  double ns_per_tick = 0;
  Instant latest{};
};

constinit thread_local Survey survey;

void move_anchor(TickLine& line) {
  const std::uint64_t before = ticks();
  const Instant time = std::chrono::steady_clock::now();
  const std::uint64_t reading = ticks() - before;
  line.reach = 0;
  if (reading > longest_reading) return;

  const std::uint64_t middle = before + reading / 2;
  const double rate =
      static_cast<double>((time - survey.anchor).count()) / static_cast<double>(middle - line.anchor_ticks);
  // Two spans in a row must agree. They do not at first, nor across a suspension or a migration.
  if (std::abs(rate - survey.ns_per_tick) < rate * tolerated_drift) {
    line.slope = static_cast<std::uint64_t>(std::ldexp(rate, TickLine::fraction_bits));
    line.reach = static_cast<std::uint64_t>(static_cast<double>(anchor_life.count()) / rate);
  }
  line.anchor_ticks = middle;
  line.start = survey.anchor = time;
  survey.ns_per_tick = rate;
}

Instant furthest_on(const TickLine& line) {
  return line.at(std::min(ticks() - line.anchor_ticks, line.reach));
}

}  // namespace

Instant exact_now() {
  TickLine& line = tick_line;
  const Instant time = std::chrono::steady_clock::now();
  survey.latest = std::max({survey.latest, time, line.reach > 0 ? furthest_on(line) : time});
  if (time - survey.anchor >= anchor_life && kernel_trusts_ticks()) move_anchor(line);
  if (line.reach > 0) line.start += between(furthest_on(line), survey.latest);
  return survey.latest;
}

#else

Instant exact_now() { return std::chrono::steady_clock::now(); }

#endif

}  // namespace ballast::detail
