#include "ballast/cli/simulate.hpp"

#include <algorithm>
#include <chrono>
#include <iostream>

#include <fmt/format.h>
#include <unistd.h>

#include "ballast/cli/commands.hpp"
#include "ballast/cli/page.hpp"
#include "ballast/cli/report_file.hpp"
#include "ballast/config/text.hpp"
#include "ballast/core/pinned.hpp"
#include "ballast/tools/report/html.hpp"
#include "ballast/tools/simulate/output.hpp"
#include "ballast/tools/simulate/run.hpp"

namespace ballast::cli {
namespace {

namespace simulation = tools::simulate;

/// On standard error: one line that a terminal rewrites, and otherwise a line now and then.
class ProgressLine : Pinned {
 public:
  ProgressLine() = default;
  ~ProgressLine() {
    if (is_terminal_) std::cerr << erase_line;
  }

  void show(std::string_view variant, double share) {
    if (Clock::now() < shown_ + (is_terminal_ ? std::chrono::milliseconds{200} : std::chrono::seconds{2}))
      return;
    shown_ = Clock::now();
    const std::string text =
        fmt::format("simulating{}{}: {:.0f}%", variant.empty() ? "" : " ", variant, 100 * share);
    std::cerr << (is_terminal_ ? std::string{erase_line} + text : text + '\n');
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::string_view erase_line = "\r\x1b[K";

  const bool is_terminal_ = ::isatty(STDERR_FILENO) != 0;
  Clock::time_point shown_ = Clock::now();
};

/// Leaves only those that are `wanted`, or complains of one that is not there.
bool choose_variants(std::vector<simulation::Plan>& plans, const std::vector<std::string>& wanted) {
  std::vector<std::string_view> names;
  names.reserve(plans.size());
  for (const simulation::Plan& plan : plans) names.emplace_back(plan.setting.name);
  for (const std::string& name : wanted) {
    if (std::ranges::count(names, name) > 0) continue;
    complain(config::shown(name) + " is no variant; " +
             (names.front().empty() ? "the scenario has none" : config::suggestion(name, names)));
    return false;
  }
  std::erase_if(plans, [&](const simulation::Plan& plan) {
    return !wanted.empty() && std::ranges::count(wanted, plan.setting.name) == 0;
  });
  return true;
}

std::vector<simulation::Result> run_variants(const simulation::Scenario& scenario) {
  ProgressLine progress;
  std::vector<simulation::Result> results;
  results.reserve(scenario.variants.size());
  for (const simulation::Plan& plan : scenario.variants) {
    results.push_back(
        simulation::run(plan, scenario.seed, [&](double share) { progress.show(plan.setting.name, share); }));
  }
  return results;
}

}  // namespace

int simulate(const SimulateOptions& options) {
  simulation::Loaded scenario = simulation::load(options.file);
  if (!scenario) {
    for (const config::Problem& problem : scenario.error()) std::cerr << to_string(problem) << '\n';
    return exit_misuse;
  }
  if (!choose_variants(scenario->variants, options.variants) ||
      (options.html && !can_write_report("--html", *options.html)))
    return exit_misuse;
  scenario->seed = options.seed.value_or(scenario->seed);

  const std::vector<simulation::Result> results = run_variants(*scenario);
  const tools::report::Page page = to_page(*scenario, results);
  print(options.json ? to_json(*scenario, results) : page_text(page));
  if (options.html) write_report(*options.html, to_html(page));
  return simulation::all_hold(results) ? exit_fine : exit_failure;
}

}  // namespace ballast::cli
