#include "ballast/cli/drill.hpp"

#include <csignal>
#include <iostream>

#include "ballast/cli/commands.hpp"
#include "ballast/cli/page.hpp"
#include "ballast/cli/report_file.hpp"
#include "ballast/drill/drill.hpp"
#include "ballast/sidecar/admin/guard.hpp"
#include "ballast/tools/drill/output.hpp"
#include "ballast/tools/report/html.hpp"

namespace ballast::cli {
namespace {

int refuse_drill(const std::vector<config::Problem>& problems) {
  for (const config::Problem& problem : problems) std::cerr << to_string(problem) << '\n';
  return exit_misuse;
}

void announce_phase(const tools::drill::Phase& phase) {
  std::cerr << phase.name + (phase.stage != nullptr ? ": " + describe(*phase.stage) : "") + " ...\n";
}

}  // namespace

int run_drill(const DrillOptions& options) {
  const tools::drill::Loaded plan = tools::drill::load(options.file);
  if (!plan) return refuse_drill(plan.error());
  if ((options.html && !can_write_report("--html", *options.html)) ||
      (options.junit && !can_write_report("--junit", *options.junit)))
    return exit_misuse;

  std::signal(SIGPIPE, SIG_IGN);  // the faults are to be lifted even if nobody reads on
  const auto result = drill::run(*plan, sidecar::admin::token_from_environment(), announce_phase);
  if (!result) return refuse_drill(result.error());

  const tools::report::Page page = to_page(*plan, *result);
  if (options.html) write_report(*options.html, to_html(page));
  if (options.junit) write_report(*options.junit, to_junit(*plan, *result));
  print(options.json ? to_json(*plan, *result) : page_text(page));
  return result->has_passed() ? exit_fine : exit_failure;
}

}  // namespace ballast::cli
