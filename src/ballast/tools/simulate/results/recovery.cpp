#include "ballast/tools/simulate/results/recovery.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

namespace ballast::tools::simulate {
namespace {

constexpr double recovered_share = 0.9;
/// Slices are judged in groups of this many requests, so that one failure is no relapse.
constexpr double fewest_to_judge = 50;

struct Sample {
  double requests = 0;
  double full = 0;

  void add(const Slice& slice) {
    requests += static_cast<double>(slice.requests);
    full += static_cast<double>(slice.good - slice.degraded);
  }

  /// By more than two standard deviations of chance.
  [[nodiscard]] bool falls_short_of(double usual) const {
    return full < (recovered_share * usual * requests) - (2 * std::sqrt(usual * (1 - usual) * requests));
  }
};

Duration last_change_of(const Setting& setting) {
  Duration last{};
  for (const Change& change : setting.timeline)
    last = std::max(last, change.span < setting.duration - change.at ? change.at + change.span : change.at);
  return last;
}

}  // namespace

std::optional<double> recovery_of(const Setting& setting, std::span<const Slice> slices) {
  if (setting.timeline.empty()) return std::nullopt;
  const Duration last_change = last_change_of(setting);
  Sample before;
  Sample later;
  for (const Slice& slice : slices) {
    if (slice.from >= setting.warm_up && slice.from + slice.length <= setting.timeline.front().at)
      before.add(slice);
    if (slice.from > last_change) later.add(slice);
  }
  if (later.requests == 0) return std::nullopt;
  const double usual = before.requests >= fewest_to_judge ? before.full / before.requests : 1;

  Sample group;
  Duration latest_shortfall{};  // in the group
  bool is_last_group = true;
  for (const Slice& slice : slices | std::views::reverse) {
    Sample alone;
    alone.add(slice);
    group.add(slice);
    if (alone.full < recovered_share * usual * alone.requests)
      latest_shortfall = std::max(latest_shortfall, slice.from + slice.length);
    const bool is_first_slice = slice.from <= last_change;
    if (group.requests < fewest_to_judge && !is_first_slice) continue;
    if (group.falls_short_of(usual)) {
      return is_last_group ? std::numeric_limits<double>::infinity()
                           : in_seconds(latest_shortfall - last_change);
    }
    if (is_first_slice) break;
    group = {};
    latest_shortfall = {};
    is_last_group = false;
  }
  return 0;
}

}  // namespace ballast::tools::simulate
