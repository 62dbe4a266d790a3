#include "ballast/cli/detect_report.hpp"

#include <cmath>

#include <fmt/format.h>

#include "ballast/cli/cells.hpp"
#include "ballast/cli/table.hpp"

namespace ballast::cli {
namespace detection_report {
namespace {

namespace json = boost::json;

std::string time_cell(const json::value& seconds) {
  return !seconds.is_null() && seconds.as_double() >= 60 ? cell::span(seconds) : cell::latency(seconds);
}

std::string setting_of(const json::value& result) {
  return fmt::format("{} {:g}", result.at("detector") == "fixed" ? "missed" : "threshold",
                     result.at("threshold").as_double());
}

std::string summary(const json::value& findings) {
  std::string text =
      fmt::format("{} heartbeats in {}, one every {}. The longest gap, {}, ends on line {}.\n",
                  cell::count(findings.at("heartbeats")), time_cell(findings.at("length_seconds")),
                  time_cell(findings.at("usual_gap_seconds")), time_cell(findings.at("longest_gap_seconds")),
                  cell::count(findings.at("longest_gap_line")));
  if (const std::string outages = cell::count(findings.at("outages")); outages != "0")
    text += fmt::format("Gaps that count as outages, and not as mistakes: {}.\n", outages);
  const double usual = findings.at("usual_gap_seconds").as_double();
  if (!findings.at("guessed_unit_seconds").is_null() && (usual > 60 || usual < 0.001))
    text += "The file names no unit. If that interval is wrong, give one, as in --unit ms.\n";
  if (const double ratio = findings.at("interval_seconds").as_double() / usual; ratio > 1.25 || ratio < 0.8) {
    text += fmt::format(
        "--interval {} is far from that, so these results may mislead. Check it, or leave it out.\n",
        time_cell(findings.at("interval_seconds")));
  }
  return text;
}

std::string results_table(const json::value& findings) {
  std::vector<Row> rows{
      {"DETECTOR", "SETTING", "DETECTION", "AT WORST", "MISTAKES", "BETWEEN MISTAKES", "MISTAKE DURATION"}};
  for (const json::value& result : findings.at("results").as_array()) {
    rows.push_back(
        {cell::text(result.at("detector")), setting_of(result), time_cell(result.at("detection_seconds")),
         time_cell(result.at("worst_detection_seconds")), cell::count(result.at("mistakes")),
         time_cell(result.at("between_mistakes_seconds")), time_cell(result.at("mistake_duration_seconds"))});
  }
  return tabulate(rows, 2);
}

std::string stated(const json::value& goal) {
  const json::value& detect_in = goal.at("detect_in_seconds");
  const json::value& mistake_every = goal.at("mistake_every_seconds");
  std::string aim = detect_in.is_null()
                        ? "the fastest detection"
                        : "the fewest mistakes, with detection in " + time_cell(detect_in) + " on average";
  if (mistake_every.is_null()) return aim;
  return fmt::format("{}{} at most one mistake in {}", aim, detect_in.is_null() ? ", with" : " and",
                     time_cell(mistake_every));
}

std::string advice(const json::value& findings) {
  const json::value& best = findings.at("recommended");
  if (best.is_null()) return "No setting meets it. Relax it, or send heartbeats more often.\n";
  return fmt::format(
      "Recommended: {}, with interval {} and {}.\n{}", cell::text(best.at("detector")),
      time_cell(findings.at("interval_seconds")), setting_of(best),
      findings.at("goal").at("trace_is_long_enough").as_bool()
          ? ""
          : fmt::format("The trace is too short to show that mistakes are so rare. Record at least {}.\n",
                        time_cell(findings.at("goal").at("length_needed_seconds"))));
}

std::string outage_hint(const json::value& findings) {
  const json::value& gap = findings.at("likely_outage_seconds");
  if (gap.is_null()) return {};
  // Rounded down, so that it covers the gap.
  const bool is_brief = gap.as_double() < 1;
  return fmt::format(
      "A gap of {} counts as a mistake here. If the peer was really down, add --outage {:.0f}{}.\n",
      time_cell(gap), std::floor(gap.as_double() * (is_brief ? 1000 : 1)), is_brief ? "ms" : "s");
}

}  // namespace
}  // namespace detection_report

std::string detect_report(const boost::json::value& findings) {
  using namespace detection_report;
  return fmt::format("{}\n{}\nGoal: {}.\n{}{}", summary(findings), results_table(findings),
                     stated(findings.at("goal")), advice(findings), outage_hint(findings));
}

}  // namespace ballast::cli
