// The grammar of the command line. CLI11 is slow to compile, so no other file includes it.

#include <algorithm>
#include <exception>
#include <filesystem>
#include <iostream>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ballast/cli/check.hpp"
#include "ballast/cli/commands.hpp"
#include "ballast/cli/detect.hpp"
#include "ballast/cli/drill.hpp"
#include "ballast/cli/import.hpp"
#include "ballast/cli/keys.hpp"
#include "ballast/cli/lease.hpp"
#include "ballast/cli/queue.hpp"
#include "ballast/cli/simulate.hpp"
#include "ballast/demo/demo.hpp"
#include "ballast/process/warden.hpp"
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

void add_store_options(CLI::App& command, const std::string& file_option, StoreOptions& options) {
  CLI::Option* file = command.add_option(file_option, options.file, "Use the store of this sidecar's file")
                          ->type_name("FILE");
  command.add_option("--store", options.store, "Use this store, such as sqlite:orders.db")
      ->type_name("URL")
      ->excludes(file);
}

void add_key_listing(CLI::App& command, KeysOptions& options) {
  using Listing = KeysOptions::Listing;
  const auto flag = [&](const std::string& name, Listing listing, const std::string& help) {
    return command.add_flag_callback(name, [&options, listing] { options.listing = listing; }, help);
  };
  CLI::Option* all = flag("--all", Listing::all, "List all but the archived keys");
  CLI::Option* running = flag("--running", Listing::running, "List the keys in progress")->excludes(all);
  flag("--archived", Listing::archived, "List the archived keys")->excludes(all, running);
  command.add_option("--limit", options.limit, "The most to list, the newest first")
      ->check(CLI::Range(1, 100'000))
      ->capture_default_str();
}

void add_key_settlement(CLI::App& command, KeysOptions::Settlement& options) {
  CLI::Option* free = command.add_flag("--free", options.free, "It did not run: let a repeat run");
  CLI::Option* status = command.add_option("--status", options.status, "It ran: give repeats this status");
  status->type_name("CODE")->excludes(free);
  command.add_option("--header", options.headers, "And this header; may be repeated")
      ->type_name("'NAME: VALUE'")
      ->allow_extra_args(false)
      ->needs(status);
  CLI::Option* body = command.add_option("--body", options.body, "And this body")->needs(status);
  command.add_option("--body-file", options.body_file, "Or the body in this file")
      ->type_name("PATH")
      ->needs(status)
      ->excludes(body);
}

void add_keys(CLI::App& app, KeysOptions& options) {
  CLI::App* keys =
      app.add_subcommand("keys", "Inspect idempotency keys, and settle those of unknown outcome");
  keys->require_subcommand(1);
  CLI::App* list = keys->add_subcommand("list", "List the keys whose outcome is unknown");
  CLI::App* show = keys->add_subcommand("show", "Show a key and its reply");
  CLI::App* settle = keys->add_subcommand("settle", "Say what became of a request whose outcome is unknown");
  for (CLI::App* command : {list, show, settle}) {
    if (command != list)
      command->add_option("KEY", options.key, "A key, or its id")->required()->type_name("");
    add_store_options(*command, "FILE,--file", options.store);
    command->add_option("--service", options.service, "Only this service, or SERVICE/DEPENDENCY")
        ->type_name("NAME");
    command->add_option("--scope", options.scope, "Only this scope")->type_name("VALUE");
    command->add_flag("--json", options.json, "Print JSON");
  }
  add_key_listing(*list, options);
  add_key_settlement(*settle, options.settlement);
}

int dispatch_keys(const CLI::App& command, const KeysOptions& options) {
  if (command.got_subcommand("list")) return list_keys(options);
  return command.got_subcommand("show") ? show_key(options) : settle_key(options);
}

void add_lease(CLI::App& app, LeaseOptions& options) {
  CLI::App* lease = app.add_subcommand("lease", "Run a command under a lease, and inspect leases");
  lease->require_subcommand(1);
  CLI::App* run = lease->add_subcommand("run", "Wait for a lease, and hold it while a command runs");
  CLI::App* list = lease->add_subcommand("list", "List the leases and their holders");
  CLI::App* show = lease->add_subcommand("show", "Show one lease");
  CLI::App* raise = lease->add_subcommand("raise", "Make tokens rise again after restoring a snapshot");
  list->add_option("PREFIX", options.name, "Only the names that start so")->type_name("");
  for (CLI::App* command : {run, list, show, raise}) {
    if (command != list) command->add_option("NAME", options.name, "The lease")->required()->type_name("");
    add_store_options(*command, "--file", options.store);
    if (command != run) command->add_flag("--json", options.json, "Print JSON");
  }
  run->add_option("--ttl", options.ttl, "How long the lease outlasts a dead holder (default: 10s)")
      ->type_name("DURATION");
  run->add_option("--wait", options.wait, "Give up after this long (default: never)")->type_name("DURATION");
  run->add_option("--holder", options.holder, "What others see (default: HOST:PID)");
  run->footer("End with `-- COMMAND [ARGUMENT...]`. The command finds its token in BALLAST_FENCING_TOKEN.");
  raise->add_option("--above", options.above, "Every later token is higher")->required()->type_name("TOKEN");
}

/// Takes away what follows `--` in `lease run`. CLI11 would read an argument such as `[a,b]` as a list.
std::vector<std::string> take_leased_command(std::vector<std::string>& words) {
  const auto dashes = std::ranges::find(words, "--");
  if (dashes == words.end() || words[0] != "lease" || words[1] != "run") return {};
  std::vector<std::string> command{dashes + 1, words.end()};
  words.erase(dashes, words.end());
  return command;
}

int dispatch_lease(const CLI::App& command, const LeaseOptions& options) {
  if (command.got_subcommand("run")) return run_under_lease(options);
  if (command.got_subcommand("list")) return list_leases(options);
  return command.got_subcommand("show") ? show_lease(options) : raise_lease(options);
}

void add_queue(CLI::App& app, QueueOptions& options) {
  CLI::App* queue =
      app.add_subcommand("queue", "Inspect queued requests, and retry or drop the undeliverable");
  queue->require_subcommand(1);
  CLI::App* list = queue->add_subcommand("list", "List the requests that are not delivered");
  CLI::App* show = queue->add_subcommand("show", "Show a request, without its credentials");
  CLI::App* retry = queue->add_subcommand("retry", "Have a request delivered as soon as can be");
  CLI::App* drop = queue->add_subcommand("drop", "Delete a request");
  for (CLI::App* command : {list, show, retry, drop}) {
    if (command != list)
      command->add_option("ID", options.id, "Its id, or its Location")->required()->type_name("");
    add_store_options(*command, "FILE,--file", options.store);
    command->add_flag("--json", options.json, "Print JSON");
  }
  list->add_option("--service", options.service, "Only this service, or SERVICE/DEPENDENCY")
      ->type_name("NAME");
  list->add_option("--state", options.state, "Only those in this state")
      ->check(CLI::IsMember(queue_states()));
  list->add_option("--limit", options.limit, "The most to list, the oldest first")
      ->check(CLI::Range(1, 100'000))
      ->capture_default_str();
  show->add_flag("--body", options.body, "Print only the request's body, as it is")->excludes("--json");
  retry->add_flag("--force", options.force, "Though it may run twice, or undo a later write");
  drop->add_flag("--force", options.force, "Though it is still waiting");
}

int dispatch_queue(const CLI::App& command, const QueueOptions& options) {
  if (command.got_subcommand("list")) return list_queue(options);
  if (command.got_subcommand("show")) return show_queued(options);
  return command.got_subcommand("retry") ? retry_queued(options) : drop_queued(options);
}

void add_drill(CLI::App& app, DrillOptions& options) {
  CLI::App* command = app.add_subcommand("drill", "Run a chaos experiment against live sidecars");
  command->add_option("FILE", options.file, "The drill")->required()->type_name("");
  command->add_option("--html", options.html, "Also write a report with charts")->type_name("PATH");
  command->add_option("--junit", options.junit, "Also write a report as JUnit XML")->type_name("PATH");
  command->add_flag("--json", options.json, "Print JSON instead of tables");
  command->footer("The exit status is 1 if the hypothesis fails or the drill is aborted.");
}

void add_detect(CLI::App& app, DetectOptions& options) {
  CLI::App* command = app.add_subcommand("detect", "Replay heartbeats, and recommend a failure detector");
  const auto span = [&](const std::string& name, std::optional<std::string>& value, const std::string& help) {
    command->add_option(name, value, help)->type_name("DURATION");
  };
  command
      ->add_option("TRACE", options.trace,
                   "When each heartbeat arrived, one to a line; or - for standard input")
      ->required()
      ->type_name("");
  span("--mistake-every", options.mistake_every,
       fmt::format("Goal: at most one mistake in this time (default: {})",
                   DetectOptions::usual_mistake_every));
  span("--detect-in", options.detect_in, "Goal: detection in this time on average, with the fewest mistakes");
  span("--interval", options.interval, "How often the peer sends (default: the median gap)");
  span("--outage", options.outage, "The peer was really down in gaps this long (default: never)");
  command->add_option("--column", options.column, "The column with the times")->type_name("NAME|NUMBER");
  command
      ->add_option("--unit", options.unit,
                   "Of bare numbers (default: s, or that of a Unix time of their size)")
      ->check(CLI::IsMember({"s", "ms", "us", "ns"}));
  command->add_flag("--json", options.json, "Print JSON instead of a table");
}

void add_check(CLI::App& app, CheckOptions& options) {
  CLI::App* command =
      app.add_subcommand("check", "Validate files, and find anti-patterns in their call graph");
  command->add_option("FILE", options.files, "One for each service")->required()->type_name("");
  command->add_option("--target", options.target, "Propose budgets that answer within this time")
      ->type_name("DURATION");
  command
      ->add_option("--picture", options.picture, "Also draw the graph, as .svg, .png or .pdf; needs Graphviz")
      ->type_name("PATH");
  command->add_flag("--json", options.json, "Print JSON instead of text");
  command->add_flag("--dot", options.dot, "Print only the graph, in Graphviz's language")
      ->excludes("--json", "--target");
  command->footer("The exit status is 1 if there is a finding, and 2 if a file is invalid.");
}

void add_import(CLI::App& app, ImportOptions& options) {
  CLI::App* command =
      app.add_subcommand("import", "Print the policies that match another library's settings");
  command->add_option("LIBRARY", "Whose settings they are")
      ->required()
      ->type_name("")
      ->check(CLI::IsMember({"resilience4j"}));
  command->add_option("FILE", options.file, "Spring's YAML, such as application.yml")
      ->required()
      ->type_name("");
  command
      ->add_option("--profile", options.profiles,
                   "A Spring profile to apply (default: those that the file activates)")
      ->type_name("NAME")
      ->delimiter(',')
      ->allow_extra_args(false);
  command->add_flag("--json", options.json, "Print the file and the notes as JSON");
  command->footer("Standard error says what was not carried over, and where the meaning differs.");
}

void add_simulate(CLI::App& app, SimulateOptions& options) {
  CLI::App* command =
      app.add_subcommand("simulate", "Predict a fleet's behaviour under faults, in virtual time");
  command->add_option("FILE", options.file, "The scenario")->required()->type_name("");
  command->add_option("--variant", options.variants, "Only this variant; may be repeated")
      ->type_name("NAME")
      ->allow_extra_args(false);
  command->add_option("--seed", options.seed, "In place of the scenario's")->type_name("NUMBER");
  command->add_option("--html", options.html, "Also write a report with charts")->type_name("PATH");
  command->add_flag("--json", options.json, "Print JSON instead of tables");
}

void add_demo(CLI::App& app, demo::Options& options) {
  CLI::App* command = app.add_subcommand("demo", "Call flaky sample services with and without a sidecar");
  CLI::Option* scenes =
      command->add_option("SCENE", options.scenes, "The scenes to play (default: all)")->type_name("");
  CLI::Option* seconds = command->add_option("--seconds", options.scene_seconds, "How long each scene lasts")
                             ->capture_default_str();
  command->add_flag("--json", options.json, "Print only the figures, or the addresses served, as JSON");
  CLI::Option* serve =
      command->add_flag("--serve", options.serve, "Keep an order service running, with a page that breaks it")
          ->excludes(scenes, seconds);
  command->add_flag("--no-load", options.no_load, "Start it with its load switched off")->needs(serve);
  command->add_flag("--free-ports", options.free_ports, "Move it to ports that are free")->needs(serve);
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
  KeysOptions keys_options;
  LeaseOptions lease_options{.command = take_leased_command(words)};
  QueueOptions queue_options;
  DrillOptions drill_options;
  DetectOptions detect_options;
  CheckOptions check_options;
  ImportOptions import_options;
  SimulateOptions simulate_options;
  demo::Options demo_options;
  add_run(app, path);
  add_status(app, status_options);
  add_switch(app, switch_options);
  add_keys(app, keys_options);
  add_lease(app, lease_options);
  add_queue(app, queue_options);
  add_drill(app, drill_options);
  add_detect(app, detect_options);
  add_check(app, check_options);
  add_import(app, import_options);
  add_simulate(app, simulate_options);
  add_demo(app, demo_options);
  app.add_subcommand("schema", "Print the JSON Schema of a configuration file, for editors");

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
  if (app.got_subcommand("keys")) return dispatch_keys(*app.get_subcommand("keys"), keys_options);
  if (app.got_subcommand("lease")) return dispatch_lease(*app.get_subcommand("lease"), lease_options);
  if (app.got_subcommand("queue")) return dispatch_queue(*app.get_subcommand("queue"), queue_options);
  if (app.got_subcommand("drill")) return run_drill(drill_options);
  if (app.got_subcommand("detect")) return detect(detect_options);
  if (app.got_subcommand("check")) return check(check_options);
  if (app.got_subcommand("import")) return import_resilience4j(import_options);
  if (app.got_subcommand("simulate")) return simulate(simulate_options);
  if (app.got_subcommand("demo")) return demo::run(demo_options);
  if (app.got_subcommand("schema")) return print_schema();
  std::cerr << app.help();
  return exit_misuse;
}

}  // namespace
}  // namespace ballast::cli

int main(int argc, char** argv) {
  if (argc > 0) ballast::process::serve_if_warden(argv[0]);
  try {
    return ballast::cli::dispatch({argv + std::min(argc, 1), argv + argc});
  } catch (const std::exception& error) {
    ballast::cli::complain(error.what());
    return ballast::cli::exit_failure;
  }
}
