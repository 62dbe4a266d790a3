#include "ballast/tools/drill/tally.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

namespace ballast::tools::drill {
namespace {

/// By nearest rank.
std::optional<double> percentile(const std::map<Duration, std::uint64_t>& latencies, std::uint64_t percent) {
  std::uint64_t total = 0;
  for (const auto& [latency, count] : latencies) total += count;
  std::uint64_t seen = 0;
  for (const auto& [latency, count] : latencies) {
    seen += count;
    if (seen * 100 >= total * percent) return in_seconds(latency);
  }
  return std::nullopt;
}

}  // namespace

std::string FigureKind::text_of(std::optional<double> value) const {
  return value && unit == Unit::count ? fmt::format("{:.1f} MiB", *value * 0x1p-20)
                                      : simulate::text_of(value, unit);
}

void Tally::add_latency(Duration latency, std::uint64_t count) {
  Duration step = std::chrono::microseconds{1};
  while (latency / step >= 1000) step *= 10;
  if (count > 0) latencies[(latency + step - Duration{1}) / step * step] += count;
}

Tally& Tally::operator+=(const Tally& more) {
  calls += more.calls;
  good += more.good;
  degraded += more.degraded;
  refused += more.refused;
  if (more.attempts) attempts = attempts.value_or(0) + *more.attempts;
  if (more.opened) opened = std::min(opened.value_or(never), *more.opened);
  memory = std::max(memory, more.memory);
  for (const auto& [latency, count] : more.latencies) latencies[latency] += count;
  return *this;
}

std::optional<double> Tally::figure(Figure figure, Instant from, Instant to) const {
  const auto per_call = [this](std::uint64_t amount) {
    return calls > 0 ? std::optional{static_cast<double>(amount) / static_cast<double>(calls)} : std::nullopt;
  };
  switch (figure) {
    case Figure::goodput:
      if (to <= from || memory) break;
      return static_cast<double>(good) / in_seconds(to - from);
    // A sidecar's counters are not all read at one instant, so a part can be a little ahead of the whole.
    case Figure::success: return per_call(std::min(good, calls));
    case Figure::degraded: return per_call(std::min(degraded, calls));
    case Figure::refused: return per_call(refused);
    case Figure::p50: return percentile(latencies, 50);
    case Figure::p99: return percentile(latencies, 99);
    case Figure::amplification: return attempts.and_then(per_call);
    case Figure::breaker_opens:
      if (!opened) break;
      return *opened == never ? std::numeric_limits<double>::infinity() : in_seconds(between(from, *opened));
    case Figure::memory:
      return memory.transform([](std::uint64_t bytes) { return static_cast<double>(bytes); });
  }
  return std::nullopt;
}

Span& Span::operator+=(const Span& next) {
  to = next.to;
  for (const auto& [subject, tally] : next.tallies) tallies[subject] += tally;
  return *this;
}

std::optional<double> Span::figure(std::string_view subject, Figure figure) const {
  const auto found = tallies.find(subject);
  return found != tallies.end() ? found->second.figure(figure, from, to) : Tally{}.figure(figure, from, to);
}

}  // namespace ballast::tools::drill
