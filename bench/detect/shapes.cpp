#include "shapes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace ballast::bench {
namespace {

using Times = std::vector<double>;

constexpr double turn = 2 * std::numbers::pi;

double exponential(Random& random, double mean) { return -mean * std::log(1 - random.fraction()); }

double normal(Random& random) {
  const double radius = std::sqrt(exponential(random, 2));
  return radius * std::cos(turn * random.fraction());
}

double log_normal(Random& random, double median, double spread) {
  return median * std::exp(spread * normal(random));
}

/// Calm and busy spells of random lengths, with these means.
struct Spells {
  double calm;
  double busy;
  bool is_busy = true;
  double until = 0;

  bool busy_at(double now, Random& random) {
    while (now >= until) {
      is_busy = !is_busy;
      until += exponential(random, is_busy ? busy : calm);
    }
    return is_busy;
  }
};

/// Calls `send` each second, with the time and a function that takes a heartbeat's chance of loss and delay.
Times each_second(Random& random, double seconds, auto send) {
  Times times;
  for (int second = 0; second < seconds; ++second) {
    const auto now = static_cast<double>(second);
    send(now, [&](double loss, double delay) {
      if (random.fraction() >= loss) times.push_back(now + delay);
    });
  }
  return times;
}

Times congested_in(Spells spells, Random& random, double seconds) {
  return each_second(random, seconds, [&](double now, auto deliver) {
    const bool busy = spells.busy_at(now, random);
    deliver(busy ? 0.05 : 0.001, exponential(random, busy ? 0.25 : 0.02));
  });
}

Times congestion(Random& random, double seconds) {
  return congested_in({.calm = 1200, .busy = 300}, random, seconds);
}

Times spikes(Random& random, double seconds) {
  return congested_in({.calm = 300, .busy = 10}, random, seconds);
}

Times daily(Random& random, double seconds) {
  return each_second(random, seconds, [&](double now, auto deliver) {
    const double load = std::pow((1 - std::cos(turn * now / 86'400)) / 2, 2);
    deliver(0.001 + (0.08 * load), log_normal(random, 0.01 + (0.1 * load), 0.8));
  });
}

/// Losses come in runs, of two on average while reception is bad.
Times radio(Random& random, double seconds) {
  Spells reception{.calm = 1800, .busy = 600};
  bool fading = false;
  return each_second(random, seconds, [&](double now, auto deliver) {
    const bool bad = reception.busy_at(now, random);
    const double begins = bad ? 0.04 : 0.002;
    const double lasts = bad ? 0.5 : 0.2;
    fading = random.fraction() < (fading ? lasts : begins);
    deliver(fading ? 1 : 0, log_normal(random, bad ? 0.06 : 0.02, 0.7));
  });
}

Times steady(Random& random, double seconds) {
  return each_second(random, seconds,
                     [&](double /*now*/, auto deliver) { deliver(0.02, exponential(random, 0.1)); });
}

/// One queue with room for 20, whose utilisation wanders about 60%.
Times queue(Random& random, double seconds) {
  double swing = 0;
  return each_second(random, seconds, [&](double /*now*/, auto deliver) {
    swing += (normal(random) * std::sqrt(2.0 / 900)) - (swing / 900);
    const double use = std::clamp(0.6 + (0.25 * swing), 0.05, 0.99);
    const double full = (1 - use) * std::pow(use, 20) / (1 - std::pow(use, 21));
    deliver(0.001 + full, exponential(random, 0.02 * std::min(1 / (1 - use), 10.0)));
  });
}

/// The sender stops to collect garbage, more often and for longer under load.
Times collector(Random& random, double seconds) {
  Spells load{.calm = 1800, .busy = 600};
  double resumes = 0;
  return each_second(random, seconds, [&](double now, auto deliver) {
    const bool busy = load.busy_at(now, random);
    if (now >= resumes && random.fraction() < (busy ? 0.1 : 0.01))
      resumes = now + log_normal(random, busy ? 0.5 : 0.1, 0.8);
    deliver(0.005, std::max(resumes - now, 0.0) + exponential(random, 0.01));
  });
}

/// The sender sleeps between heartbeats, and wakes late while it is short of CPU.
Times starved(Random& random, double seconds) {
  Spells load{.calm = 900, .busy = 300};
  Times times;
  for (double now = 0; now < seconds;) {
    now += 1 + log_normal(random, load.busy_at(now, random) ? 0.6 : 0.01, 0.6);
    if (random.fraction() >= 0.01) times.push_back(now);
  }
  return times;
}

/// News of a peer comes at random moments, and half of it is dropped under load.
Times gossip(Random& random, double seconds) {
  Spells load{.calm = 1200, .busy = 300};
  Times times;
  for (double now = 0; now < seconds;) {
    now += exponential(random, 1);
    const double loss = load.busy_at(now, random) ? 0.5 : 0.01;
    if (random.fraction() >= loss) times.push_back(now);
  }
  return times;
}

// NOLINTBEGIN(modernize-use-designated-initializers): the rows of a table
constexpr auto all_shapes = std::to_array<Shape>({
    {"congestion", true, true, congestion},
    {"daily", true, true, daily},
    {"radio", true, true, radio},
    {"steady", true, false, steady},
    {"queue", false, true, queue},
    {"collector", false, true, collector},
    {"starved", false, true, starved},
    {"gossip", false, true, gossip},
    {"spikes", false, true, spikes},
});
// NOLINTEND(modernize-use-designated-initializers)

}  // namespace

std::span<const Shape> shapes() { return all_shapes; }

std::vector<Duration> gaps_of(const Shape& shape, std::uint64_t seed, Duration length) {
  Random random{seed};
  Times times = shape.arrivals(random, in_seconds(length));
  std::ranges::sort(times);
  std::vector<Duration> gaps;
  for (std::size_t i = 1; i < times.size(); ++i)
    gaps.push_back(scaled(std::chrono::seconds{1}, times[i] - times[i - 1]));
  return gaps;
}

}  // namespace ballast::bench
