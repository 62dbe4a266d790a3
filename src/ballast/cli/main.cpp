// The grammar of the command line. CLI11 is slow to compile, so no other file includes it.

#include <exception>
#include <iostream>

#include <CLI/CLI.hpp>

#include "ballast/cli/commands.hpp"
#include "ballast/demo/demo.hpp"
#include "ballast/sidecar/admin/version.hpp"

namespace ballast::cli {
namespace {

void add_run(CLI::App& app, std::string& path) {
  CLI::App* command = app.add_subcommand("run", "Serve what a file describes, until SIGTERM or SIGINT");
  command->add_option("FILE", path, "The configuration, in YAML or JSON")->required()->type_name("");
}

void add_status(CLI::App& app, StatusOptions& options) {
  CLI::App* command = app.add_subcommand("status", "Show the live state of a running sidecar");
  CLI::Option* file =
      command->add_option("FILE", options.file, "Ask the sidecar that runs this file")->type_name("");
  const std::string usual = to_string(*config::File{}.admin);
  command->add_option("--admin", options.admin, "Ask this admin address (default: " + usual + ")")
      ->type_name("HOST:PORT")
      ->excludes(file);
  command->add_flag("--json", options.json, "Print JSON instead of tables");
}

void add_demo(CLI::App& app, demo::Options& options) {
  CLI::App* command = app.add_subcommand("demo", "Call flaky sample services with and without a sidecar");
  command->add_option("SCENE", options.scenes, "The scenes to play (default: all)")->type_name("");
  command->add_option("--seconds", options.scene_seconds, "How long each scene lasts")->capture_default_str();
  command->add_flag("--json", options.json, "Print only the figures, as JSON");
}

int dispatch(int argc, char** argv) {
  CLI::App app{"Keeps a service standing when what it calls is slow, flaky or dead.", "ballast"};
  app.set_version_flag("--version", "ballast " + std::string{sidecar::admin::version()});
  app.require_subcommand(0, 1);

  std::string path;
  StatusOptions status_options;
  demo::Options demo_options;
  add_run(app, path);
  add_status(app, status_options);
  add_demo(app, demo_options);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_fine : exit_misuse;
  }

  if (app.got_subcommand("run")) return run(path);
  if (app.got_subcommand("status")) return status(status_options);
  if (app.got_subcommand("demo")) return demo::run(demo_options);
  std::cerr << app.help();
  return exit_misuse;
}

}  // namespace
}  // namespace ballast::cli

int main(int argc, char** argv) {
  try {
    return ballast::cli::dispatch(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "ballast: " << error.what() << '\n';
    return ballast::cli::exit_failure;
  }
}
