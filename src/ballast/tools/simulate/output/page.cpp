#include <algorithm>

#include <fmt/core.h>

#include "ballast/config/text.hpp"
#include "ballast/tools/simulate/output.hpp"
#include "ballast/tools/simulate/output/charts.hpp"

namespace ballast::tools::simulate {
namespace {

using Row = std::vector<std::string>;

std::string heading_of(std::string_view name) {
  if (name == kind_of(Figure::p999).name) return "p99.9";
  return name.starts_with('p') ? std::string{name}
                               : config::upper_case(name.substr(0, 1)).append(name.substr(1));
}

/// Leaves out the columns that say nothing, and keeps each subject's rows together.
report::Table tidied(report::Table table) {
  std::vector<Row>& rows = table.rows;
  for (std::size_t column = rows.front().size(); column-- > 0;) {
    const auto is_blank = [&](const Row& row) { return row[column].empty() || row[column] == "-"; };
    if (!std::all_of(rows.begin() + 1, rows.end(), is_blank)) continue;
    for (Row& row : rows) row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
    if (column < table.text_columns) --table.text_columns;
  }
  if (table.text_columns < 2) return table;
  for (auto row = rows.begin() + 1; row != rows.end();) {
    const std::string subject = row->front();
    row = std::stable_partition(row, rows.end(), [&](const Row& other) { return other.front() == subject; });
  }
  return table;
}

report::Table summary_of(std::span<const Result> results) {
  report::Table table{.title = "What users saw", .rows = {{"Window", "Variant"}}, .text_columns = 2};
  for (const FigureKind& kind : figure_kinds) table.rows.front().push_back(heading_of(kind.name));
  for (const Result& result : results) {
    const Setting& setting = result.plan->setting;
    for (std::size_t window = 0; window < result.windows.size(); ++window) {
      Row& row = table.rows.emplace_back(
          Row{result.windows.size() > 1 ? setting.windows[window].name : "", setting.name});
      for (const FigureKind& kind : figure_kinds)
        row.push_back(text_of(result.windows[window].figures[kind.figure], kind.unit));
    }
  }
  return tidied(std::move(table));
}

report::Table services_of(std::span<const Result> results) {
  report::Table table{
      .title = "What the services got", .rows = {{"Service", "Variant", "Replicas"}}, .text_columns = 2};
  for (const Figure figure : service_figures) table.rows.front().push_back(heading_of(kind_of(figure).name));
  for (const Result& result : results) {
    const Plan& plan = *result.plan;
    for (std::size_t tier = 0; tier < plan.tiers.size(); ++tier) {
      const Figures& figures = result.windows.front().tiers[tier];
      if (figures[Figure::requests] == 0) continue;
      Row& row = table.rows.emplace_back(
          Row{plan.tiers[tier].service.name, plan.setting.name, std::to_string(plan.tiers[tier].replicas)});
      for (const Figure figure : service_figures)
        row.push_back(text_of(figures[figure], kind_of(figure).unit));
    }
  }
  return tidied(std::move(table));
}

report::Table links_of(std::span<const Result> results) {
  report::Table table{
      .title = "What the sidecars did", .rows = {{"Dependency", "Variant"}}, .text_columns = 2};
  for (const auto& [name, count] : link_counts) table.rows.front().push_back(heading_of(name));
  for (const Result& result : results) {
    for (const LinkResult& link : result.links) {
      if (link.calls == 0) continue;
      Row& row = table.rows.emplace_back(Row{link.link->name, result.plan->setting.name});
      for (const auto& [name, count] : link_counts)
        row.push_back(link.*count == 0 ? "-" : std::to_string(link.*count));
    }
  }
  return tidied(std::move(table));
}

report::Verdict verdict_of(const Finding& finding, const std::string& variant) {
  const auto& [figure, bounds, window, service, line] = *finding.expectation;
  std::string subject = (variant.empty() ? "" : variant + ": ").append(kind_of(figure).name);
  if (!service.empty()) subject += " at " + service;
  if (window != whole_run) subject += " in " + window;
  return {.holds = finding.holds,
          .subject = std::move(subject),
          .expected = bounds.text,
          .found = text_of(finding.value, kind_of(figure).unit)};
}

std::vector<std::string> notes_of(std::span<const Result> results) {
  std::vector<std::string> omissions;
  std::string list;
  for (const Result& result : results) {
    for (const std::string& omission : result.plan->omissions) {
      if (std::ranges::count(omissions, omission) == 0)
        list += (list.empty() ? "" : ", ") + omissions.emplace_back(omission);
    }
  }
  return list.empty() ? Row{} : Row{"Not simulated: " + list + "."};
}

}  // namespace

report::Page to_page(const Scenario& scenario, std::span<const Result> results) {
  report::Page page{.kind = "Simulation",
                    .title = scenario.title,
                    .about = scenario.about,
                    .summary = summary_of(results),
                    .periods = periods_of(results),
                    .charts = charts_of(results),
                    .details = {services_of(results), links_of(results)},
                    .notes = notes_of(results)};
  std::uint64_t calls = 0;
  for (const Result& result : results) {
    for (const LinkResult& link : result.links) calls += link.calls;
    for (const Finding& finding : result.findings)
      page.verdicts.push_back(verdict_of(finding, result.plan->setting.name));
  }
  const Setting& setting = results.front().plan->setting;
  page.facts = {text_of(setting.duration) + " simulated", fmt::format("{} calls", calls),
                fmt::format("seed {}", scenario.seed)};
  if (setting.slow_after) page.facts.push_back("slow after " + text_of(*setting.slow_after));
  return page;
}

}  // namespace ballast::tools::simulate
