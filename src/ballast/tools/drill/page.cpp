#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ballast/tools/drill/output.hpp"

namespace ballast::tools::drill {
namespace {

double tenths(double seconds) { return std::round(seconds * 10) / 10; }

report::Table table_of(const std::string& subject, const Result& result) {
  report::Table table{.title = subject, .rows = {{subject}}};
  for (const Phase& phase : result.phases) table.rows.push_back({phase.name});
  for (const FigureKind& kind : figure_kinds) {
    const auto is_known = [&](const Phase& phase) {
      return phase.seen.figure(subject, kind.figure).has_value();
    };
    if (std::ranges::none_of(result.phases, is_known)) continue;
    table.rows.front().emplace_back(kind.name);
    for (std::size_t row = 1; const Phase& phase : result.phases)
      table.rows[row++].push_back(kind.text_of(phase.seen.figure(subject, kind.figure)));
  }
  return table;
}

struct ChartKind {
  Figure figure;
  std::string_view title;
  std::string_view unit;
  double scale;
};

constexpr auto chart_kinds = std::to_array<ChartKind>({
    {.figure = Figure::success, .title = "Success", .unit = "%", .scale = 100},
    {.figure = Figure::p99, .title = "99th percentile of latency", .unit = "ms", .scale = 1000},
    {.figure = Figure::goodput, .title = "Goodput", .unit = "/s", .scale = 1},
    {.figure = Figure::degraded, .title = "Answered by a fallback", .unit = "%", .scale = 100},
    {.figure = Figure::refused, .title = "Refused", .unit = "%", .scale = 100},
    {.figure = Figure::memory, .title = "Resident memory", .unit = "MiB", .scale = 0x1p-20},
});

report::Chart chart_of(const ChartKind& kind, const Plan& plan, const Result& result) {
  report::Chart chart{.title = std::string{kind.title}, .unit = std::string{kind.unit}};
  for (const auto& [subject, where] : plan.subjects()) {
    report::Line line{.name = subject};
    for (const Span& step : result.timeline) {
      const auto value = step.figure(subject, kind.figure);
      line.points.push_back({.second = tenths(result.time_of(step.from + ((step.to - step.from) / 2))),
                             .value = value.transform([&](double plain) { return plain * kind.scale; })});
    }
    if (std::ranges::any_of(line.points, [](const report::Point& point) { return point.value.has_value(); }))
      chart.lines.push_back(std::move(line));
  }
  return chart;
}

}  // namespace

std::string describe(const Stage& stage) {
  std::vector<std::string> parts;
  parts.reserve(stage.faults.size() + 1);
  for (const PlannedFault& planned : stage.faults) parts.push_back(to_string(planned.fault));
  if (stage.load != 1) parts.push_back(fmt::format("{:g}× the load", stage.load));
  return parts.empty() ? "no fault" : fmt::to_string(fmt::join(parts, "; "));
}

report::Page to_page(const Plan& plan, const Result& result) {
  report::Page page{.kind = "Drill", .title = plan.title, .about = plan.hypothesis};
  page.facts = {simulate::text_of(result.time_of(result.phases.back().seen.to), Unit::seconds),
                plan.loads.empty() ? "real traffic" : "its own load"};
  page.summary = table_of(plan.watch, result);
  for (const auto& [subject, line] : plan.subjects()) {
    if (subject != plan.watch) page.details.push_back(table_of(subject, result));
  }
  for (const Phase& phase : result.phases) {
    for (const auto& [holds, subject, expected, found] : phase.findings) {
      page.verdicts.push_back(
          {.holds = holds, .subject = phase.name + ": " + subject, .expected = expected, .found = found});
    }
    if (phase.stage == nullptr) continue;
    page.periods.push_back({.from = tenths(result.time_of(phase.seen.from)),
                            .to = tenths(result.time_of(phase.seen.to)),
                            .what = phase.name + ": " + describe(*phase.stage)});
  }
  for (const ChartKind& kind : chart_kinds) {
    if (report::Chart chart = chart_of(kind, plan, result); !chart.lines.empty())
      page.charts.push_back(std::move(chart));
  }
  if (result.abort) page.notes.push_back("Aborted: " + *result.abort + ".");
  if (result.phases.size() == 1)
    page.notes.emplace_back("No steady state was seen, so nothing was injected.");
  for (const Stage* stage : result.skipped) page.notes.push_back("Not reached: " + stage->name + ".");
  return page;
}

}  // namespace ballast::tools::drill
