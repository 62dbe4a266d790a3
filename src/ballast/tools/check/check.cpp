#include "ballast/tools/check/check.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "ballast/config/report.hpp"
#include "ballast/config/text.hpp"

namespace ballast::tools::check {

std::size_t Verdict::unwaived() const {
  return static_cast<std::size_t>(std::ranges::count(findings, nullptr, &Finding::waiver));
}

Verdict examine(const System& system) {
  Verdict verdict{.limits = limits_in(system), .amplification = amplification_in(system)};
  Findings findings;
  find_in_time(system, verdict.limits, findings);
  find_in_retries(system, findings);
  find_in_writes(system, findings);
  find_in_graph(system, findings);
  verdict.findings = std::move(findings).sorted();
  return verdict;
}

std::vector<config::Problem> unknown_waivers(const System& system) {
  std::map<const graph::Service*, config::Report> reports;
  for (const Hop& hop : system.hops) {
    config::Report& report = reports.try_emplace(hop.service, hop.service->path).first->second;
    for (const Level& level : hop.levels) {
      for (const auto& [finding, reason, line] : level.rules.waivers) {
        if (report.full() || std::ranges::count(kind_names, finding) > 0) continue;
        report.add(line, "there is no finding " + config::shown(finding) + " to waive; " +
                             config::suggestion(finding, kind_names));
      }
    }
  }
  std::vector<config::Problem> problems;
  for (const auto& [service, report] : reports)
    std::ranges::copy(report.sorted(), std::back_inserter(problems));
  return problems;
}

}  // namespace ballast::tools::check
