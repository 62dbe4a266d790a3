#include "ballast/cli/check.hpp"

#include "ballast/cli/check_report.hpp"
#include "ballast/cli/commands.hpp"
#include "ballast/cli/graphviz.hpp"
#include "ballast/config/quantities.hpp"
#include "ballast/tools/check/picture.hpp"

namespace ballast::cli {
namespace {

config::Parsed<std::optional<Duration>> read_target(const std::optional<std::string>& text) {
  if (!text) return std::optional<Duration>{};
  const auto span = config::parse_duration(*text);
  if (span && *span > Duration::zero()) return std::optional{*span};
  return std::unexpected{"--target cannot be " + config::shown(*text) + ": " +
                         (span ? "it must be longer than zero" : span.error())};
}

}  // namespace

int check(const CheckOptions& options) {
  const auto target = read_target(options.target);
  const auto format = options.picture ? picture_format(*options.picture) : std::string{};
  if (!target || !format) {
    complain(target ? format.error() : target.error());
    return exit_misuse;
  }
  auto graph = tools::graph::load(options.files);
  if (!graph) return refuse_files(graph.error());
  const tools::check::System system{std::move(*graph)};
  if (const auto problems = unknown_waivers(system); !problems.empty()) return refuse_files(problems);

  Checked checked{.system = &system, .verdict = examine(system), .target = *target};
  std::string shortfall;
  if (*target) {
    auto proposals = propose(system, **target);
    if (proposals) {
      checked.proposals = std::move(*proposals);
    } else {
      shortfall = proposals.error();
    }
  }

  if (options.dot) {
    print(picture_of(system, checked.verdict));
  } else {
    print(options.json ? check_json(checked) : check_report(checked));
  }
  if (options.picture) draw(picture_of(system, checked.verdict), *format, *options.picture);
  if (!shortfall.empty()) complain(shortfall);
  return checked.verdict.unwaived() == 0 && shortfall.empty() ? exit_fine : exit_failure;
}

}  // namespace ballast::cli
