// The grammar of the command line. CLI11 is slow to compile, so no other file includes it.

#include <algorithm>
#include <exception>
#include <filesystem>
#include <iostream>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ballast/cli/commands.hpp"
#include "ballast/demo/demo.hpp"
#include "ballast/sidecar/admin/order.hpp"
#include "ballast/sidecar/admin/version.hpp"

namespace ballast::cli {
namespace {

void add_run(CLI::App& app, std::string& path) {
  CLI::App* command = app.add_subcommand("run", "Serve what a file describes, until SIGTERM or SIGINT");
  command->add_option("FILE", path, "The configuration, in YAML or JSON")->required()->type_name("");
}

void add_admin_options(CLI::App& command, const std::string& file_option, AdminOptions& options) {
  CLI::Option* file = command.add_option(file_option, options.file, "Ask the sidecar that runs this file")
                          ->type_name(file_option.starts_with('-') ? "FILE" : "");
  const std::string usual = to_string(*config::File{}.admin);
  command.add_option("--admin", options.admin, "Ask this admin address (default: " + usual + ")")
      ->type_name("HOST:PORT")
      ->excludes(file);
  command.add_flag("--json", options.json, "Print JSON instead of tables");
}

void add_status(CLI::App& app, AdminOptions& options) {
  add_admin_options(*app.add_subcommand("status", "Show the live state of a running sidecar"), "FILE",
                    options);
}

void add_switch(CLI::App& app, SwitchOptions& options) {
  CLI::App* command = app.add_subcommand("switch", "Force a breaker or a fallback, or list the overrides");
  command
      ->add_option("ORDER", options.words,
                   "DEPENDENCY breaker open|closed|lift\nDEPENDENCY fallback on|off|lift")
      ->type_name("");
  command->add_option("--route", options.route, "Only the route with this `match`, or (other) (default: all)")
      ->type_name("MATCH");
  command
      ->add_option(
          "--for", options.span,
          "How long it holds, or `forever` (default: " + std::string{sidecar::admin::usual_span} + ")")
      ->type_name("DURATION");
  add_admin_options(*command, "--file", options.sidecar);
  command->footer("If the sidecar has a token, set BALLAST_ADMIN_TOKEN to the same.");
}

void add_demo(CLI::App& app, demo::Options& options) {
  CLI::App* command = app.add_subcommand("demo", "Call flaky sample services with and without a sidecar");
  command->add_option("SCENE", options.scenes, "The scenes to play (default: all)")->type_name("");
  command->add_option("--seconds", options.scene_seconds, "How long each scene lasts")->capture_default_str();
  command->add_flag("--json", options.json, "Print only the figures, as JSON");
  command->footer(fmt::format("Scenes: {}", fmt::join(demo::scene_names(), ", ")));
}

/// Nothing if `word` is a command or an option. CLI11 would only call it an unexpected argument.
std::optional<std::string> objection_to(const CLI::App& app, const std::string& word) {
  std::vector<std::string_view> commands;
  for (const CLI::App* command : app.get_subcommands({})) commands.emplace_back(command->get_name());
  if (word.starts_with('-') || std::ranges::count(commands, word) > 0) return std::nullopt;

  std::string hint;
  std::error_code ignored;
  if (word.ends_with(".yaml") || word.ends_with(".yml") || std::filesystem::is_regular_file(word, ignored)) {
    hint = " To serve a file, write `ballast run FILE`.";
  } else if (const auto meant = config::closest(word, commands)) {
    hint = fmt::format(" Did you mean `{}`?", *meant);
  }
  return fmt::format("unknown command {}.{} The commands are {}", config::shown(word), hint,
                     fmt::join(commands, ", "));
}

int dispatch(std::vector<std::string> words) {
  CLI::App app{"Keeps a service standing when what it calls is slow, flaky or dead.", "ballast"};
  app.set_version_flag("--version", "ballast " + std::string{sidecar::admin::version()});
  app.require_subcommand(0, 1);

  std::string path;
  AdminOptions status_options;
  SwitchOptions switch_options;
  demo::Options demo_options;
  add_run(app, path);
  add_status(app, status_options);
  add_switch(app, switch_options);
  add_demo(app, demo_options);

  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  if (const auto objection = words.empty() ? std::nullopt : objection_to(app, words.front())) {
    complain(*objection);
    return exit_misuse;
  }

  try {
    std::ranges::reverse(words);  // CLI11 takes them from the back
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_fine : exit_misuse;
  }

  if (app.got_subcommand("run")) return run(path);
  if (app.got_subcommand("status")) return status(status_options);
  if (app.got_subcommand("switch")) return set_switch(switch_options);
  if (app.got_subcommand("demo")) return demo::run(demo_options);
  std::cerr << app.help();
  return exit_misuse;
}

}  // namespace
}  // namespace ballast::cli

int main(int argc, char** argv) {
  try {
    return ballast::cli::dispatch({argv + std::min(argc, 1), argv + argc});
  } catch (const std::exception& error) {
    ballast::cli::complain(error.what());
    return ballast::cli::exit_failure;
  }
}
