#include "ballast/tools/simulate/results/recorder.hpp"

#include <bit>

namespace ballast::tools::simulate {
namespace {

constexpr int most_slices = 120;

/// One, two or five times a power of ten, so that slices start at round times.
Duration slice_length_for(Duration duration) {
  for (Duration power = std::chrono::microseconds{1};; power *= 10) {
    for (const int factor : {1, 2, 5}) {
      if (power * factor * most_slices >= duration) return power * factor;
    }
  }
}

std::optional<double> ratio(std::uint64_t part, auto whole) {
  if (whole == 0) return std::nullopt;
  return static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

Recorder::Recorder(const Plan& plan) : plan_{plan}, slice_length_{slice_length_for(plan.setting.duration)} {
  const Setting& setting = plan.setting;
  Tally empty;
  empty.arrivals.resize(plan.tiers.size());
  slices_.assign(static_cast<std::size_t>((setting.duration - Duration{1}) / slice_length_) + 1, empty);
  empty.wasted.resize(plan.tiers.size());
  empty.requests_by_load.resize(setting.loads.size());
  windows_.assign(setting.windows.size(), empty);
  for (const Load& load : setting.loads) {
    std::uint16_t& bits = windows_of_load_.emplace_back();
    for (std::size_t index = 0; index < setting.windows.size(); ++index) {
      const std::string& wanted = setting.windows[index].load;
      if (wanted.empty() || wanted == load.name) bits |= static_cast<std::uint16_t>(1U << index);
    }
  }
}

template <class Count>
void Recorder::count_in(std::uint16_t windows, Count count) {
  for (unsigned left = windows; left != 0; left &= left - 1)
    count(static_cast<std::size_t>(std::countr_zero(left)));
}

std::uint16_t Recorder::note_request(Duration at, std::size_t load) {
  ++slice_at(at).requests;
  std::uint16_t windows = 0;
  count_in(windows_of_load_[load], [&](std::size_t index) {
    const Window& window = plan_.setting.windows[index];
    if (at < *window.from || at >= *window.to) return;
    windows |= static_cast<std::uint16_t>(1U << index);
    ++windows_[index].requests;
    ++windows_[index].requests_by_load[load];
  });
  return windows;
}

void Recorder::note_answer(Duration asked_at, std::uint16_t windows, Answer answer, Duration waited) {
  const auto add_to = [&](Tally& tally) {
    if (answer != Answer::failed) ++tally.good;
    if (answer == Answer::degraded) ++tally.degraded;
    if (waited > plan_.setting.slow_after.value_or(forever)) ++tally.slow;
    tally.waits.add(waited);
  };
  add_to(slice_at(asked_at));
  count_in(windows, [&](std::size_t index) { add_to(windows_[index]); });
}

void Recorder::note_arrival(Duration at, std::size_t tier, std::uint16_t windows) {
  if (at < plan_.setting.duration) ++slice_at(at).arrivals[tier];
  count_in(windows, [&](std::size_t index) { ++windows_[index].arrivals[tier]; });
}

void Recorder::note_waste(std::size_t tier, std::uint16_t windows) {
  count_in(windows, [&](std::size_t index) { ++windows_[index].wasted[tier]; });
}

std::vector<WindowResult> Recorder::windows() const {
  std::vector<WindowResult> results;
  results.reserve(windows_.size());
  for (const Tally& tally : windows_)
    results.push_back(result_of(tally, plan_.setting.windows[results.size()]));
  return results;
}

WindowResult Recorder::result_of(const Tally& tally, const Window& window) const {
  WindowResult result;
  Figures& figures = result.figures;
  figures[Figure::requests] = static_cast<double>(tally.requests);
  figures[Figure::goodput] = ratio(tally.good, in_seconds(*window.to - *window.from));
  figures[Figure::success] = ratio(tally.good, tally.requests);
  figures[Figure::degraded] = ratio(tally.degraded, tally.requests);
  figures[Figure::p50] = tally.waits.percentile(0.5);
  figures[Figure::p95] = tally.waits.percentile(0.95);
  figures[Figure::p99] = tally.waits.percentile(0.99);
  figures[Figure::p999] = tally.waits.percentile(0.999);
  if (plan_.setting.slow_after) figures[Figure::slow] = ratio(tally.slow, tally.requests);

  std::vector<double> demand(plan_.tiers.size());
  for (std::size_t load = 0; load < plan_.entries.size(); ++load) {
    for (const auto& [tier, each] : plan_.entries[load]->demand)
      demand[tier] += each * static_cast<double>(tally.requests_by_load[load]);
  }
  for (std::size_t tier = 0; tier < demand.size(); ++tier) {
    Figures& its = result.tiers.emplace_back();
    its[Figure::requests] = static_cast<double>(tally.arrivals[tier]);
    // A service that only a fallback calls is measured against the users' requests.
    its[Figure::amplification] =
        ratio(tally.arrivals[tier], demand[tier] > 0 ? demand[tier] : *figures[Figure::requests]);
    its[Figure::wasted] = ratio(tally.wasted[tier], tally.arrivals[tier]);
    for (const Figure worst : {Figure::amplification, Figure::wasted})
      figures[worst] = std::max(figures[worst], its[worst]);
  }
  return result;
}

std::vector<Slice> Recorder::slices() const {
  std::vector<Slice> slices;
  for (Duration from{}; const Tally& tally : slices_) {
    slices.push_back({.from = from,
                      .length = std::min(slice_length_, plan_.setting.duration - from),
                      .requests = tally.requests,
                      .good = tally.good,
                      .degraded = tally.degraded,
                      .p99 = tally.waits.percentile(0.99),
                      .arrivals = tally.arrivals});
    from += slice_length_;
  }
  return slices;
}

}  // namespace ballast::tools::simulate
