#include "ballast/tools/simulate/output/charts.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include <fmt/core.h>

namespace ballast::tools::simulate {
namespace {

constexpr std::size_t most_service_charts = 3;

using Reading = std::function<std::optional<double>(const Slice&)>;

double each_second(std::uint64_t count, const Slice& slice) {
  return static_cast<double>(count) / in_seconds(slice.length);
}

report::Line line_of(const Result& result, const Reading& read) {
  report::Line line{.name = result.plan->setting.name.empty() ? "simulated" : result.plan->setting.name};
  for (const Slice& slice : result.slices)
    line.points.push_back({.second = in_seconds(slice.from + (slice.length / 2)), .value = read(slice)});
  return line;
}

report::Chart chart_of(std::string title, std::string unit, std::span<const Result> results,
                       const Reading& read) {
  report::Chart chart{.title = std::move(title), .unit = std::move(unit)};
  for (const Result& result : results) chart.lines.push_back(line_of(result, read));
  return chart;
}

/// Those with a fault, and then those whose load is amplified most.
std::vector<std::string> notable_services(std::span<const Result> results) {
  std::map<std::string, std::pair<bool, double>> ranks;
  for (const Result& result : results) {
    for (std::size_t tier = 0; tier < result.plan->tiers.size(); ++tier) {
      const Figures& figures = result.windows.front().tiers[tier];
      if (figures[Figure::requests] == 0) continue;
      const std::string& name = result.plan->tiers[tier].service.name;
      auto& [has_fault, amplification] = ranks[name];
      has_fault |= std::ranges::count(result.plan->setting.timeline, name, &Change::service) > 0;
      amplification = std::max(amplification, figures[Figure::amplification].value_or(0));
    }
  }
  std::vector<std::string> names;
  names.reserve(ranks.size());
  for (const auto& [name, rank] : ranks) names.push_back(name);
  std::ranges::stable_sort(names, std::greater{}, [&](const std::string& name) { return ranks[name]; });
  names.resize(std::min(names.size(), most_service_charts));
  if (names.size() == 2) names.pop_back();  // so that the charts fill their rows
  return names;
}

std::string description_of(const Change& change, const Plan& plan) {
  if (change.service.empty()) {
    std::string text = plan.setting.loads[*plan.find_load(change.load)].name + ":";
    if (change.rate) text += " " + text_of(change.rate, Unit::per_second);
    return change.burst > 0 ? fmt::format("{} {} at once", text, change.burst) : text;
  }
  const Tier& tier = plan.tiers[*plan.find_tier(change.service)];
  const auto [first, end] = replicas_of(change, tier);
  const std::string part =
      end - first < tier.replicas ? fmt::format(", {} of {} replicas", end - first, tier.replicas) : "";
  return change.service + part + ": " + change.conditions.text();
}

}  // namespace

std::vector<report::Chart> charts_of(std::span<const Result> results) {
  std::vector<report::Chart> charts{
      chart_of("Goodput", "good answers a second", results,
               [](const Slice& slice) { return each_second(slice.good, slice); }),
      chart_of("Full answers", "% of requests, with no fallback", results,
               [](const Slice& slice) -> std::optional<double> {
                 if (slice.requests == 0) return std::nullopt;
                 return 100 * static_cast<double>(slice.good - slice.degraded) /
                        static_cast<double>(slice.requests);
               }),
      chart_of("p99", "milliseconds that users waited", results, [](const Slice& slice) {
        return slice.p99 ? std::optional{1000 * *slice.p99} : std::nullopt;
      })};
  report::Line offered =
      line_of(results.front(), [](const Slice& slice) { return each_second(slice.requests, slice); });
  charts.front().lines.push_back(
      {.name = "requests", .points = std::move(offered.points), .is_reference = true});

  for (const std::string& name : notable_services(results)) {
    report::Chart& chart =
        charts.emplace_back(report::Chart{.title = "Load on " + name, .unit = "requests a second"});
    for (const Result& result : results) {
      if (const auto tier = result.plan->find_tier(name)) {
        chart.lines.push_back(
            line_of(result, [&](const Slice& slice) { return each_second(slice.arrivals[*tier], slice); }));
      }
    }
  }
  return charts;
}

std::vector<report::Period> periods_of(std::span<const Result> results) {
  std::vector<report::Period> periods;
  for (const Result& result : results) {
    const Setting& setting = result.plan->setting;
    for (const Change& change : setting.timeline) {
      const auto shares_it = [&](const Result& other) {
        return std::ranges::count(other.plan->setting.timeline, change.line, &Change::line) > 0;
      };
      const bool is_common = std::ranges::all_of(results, shares_it);
      if (is_common && &result != &results.front()) continue;
      const bool lasts = change.rate || !change.service.empty();
      const Duration span = lasts ? std::min(change.span, setting.duration - change.at) : Duration::zero();
      periods.push_back(
          {.from = in_seconds(change.at),
           .to = in_seconds(change.at + span),
           .what = description_of(change, *result.plan) + (is_common ? "" : " (" + setting.name + ")")});
    }
  }
  return periods;
}

}  // namespace ballast::tools::simulate
