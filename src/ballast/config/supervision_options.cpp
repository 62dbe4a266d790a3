#include <csignal>

#include "ballast/config/address.hpp"
#include "ballast/config/kinds.hpp"
#include "ballast/config/locations.hpp"
#include "ballast/config/options.hpp"
#include "ballast/config/probe.hpp"
#include "ballast/config/supervision.hpp"
#include "ballast/config/values.hpp"

// The keys of `supervise`.

namespace ballast::config {
namespace {

using SignalNames = std::vector<std::pair<std::string_view, int>>;

/// With or without SIG before it.
Kind<int> signal_among(const SignalNames& signals) {
  return scalar("signal", [signals](std::string_view text) -> Parsed<int> {
    const std::string name = upper_case(text);
    std::string known;
    for (const auto& [word, number] : signals) {
      if (name == word || name == "SIG" + std::string{word}) return number;
      known.append(known.empty() ? "" : ", ").append(word);
    }
    return std::unexpected{"use one of " + known};
  });
}

/// Whoever writes the word of systemd, Docker or Kubernetes is told ours.
Kind<Restart> kind_of_restart() {
  static constexpr auto equivalents = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"always", "permanent"},
      {"unless-stopped", "permanent"},
      {"on-failure", "transient"},
      {"on_failure", "transient"},
      {"onfailure", "transient"},
      {"no", "temporary"},
      {"never", "temporary"},
  });
  const auto kind = one_of<Restart>({{"permanent", Restart::permanent},
                                     {"transient", Restart::transient},
                                     {"temporary", Restart::temporary}});
  return {.shape = kind.shape, .read = [read = kind.read](const Field& field, Restart& restart) {
            for (const auto& [theirs, ours] : equivalents) {
              if (lower_case(trimmed(field.node->text)) != theirs) continue;
              return field.accept(Parsed<Restart>{std::unexpect, "did you mean " + shown(ours) + "?"},
                                  field.node->text);
            }
            return read(field, restart);
          }};
}

/// Text that a process is given as it stands, spaces included.
bool read_verbatim(const Field& field, std::string& text) {
  if (!read_body(field, text)) return false;
  if (text.contains('\0')) field.refuse("cannot hold a NUL character");
  return !text.contains('\0');
}

bool read_command(const Field& field, std::vector<std::string>& words) {
  if (!list_of("words", compound("text", read_verbatim)).read(field, words)) return false;
  if (words.empty() || words.front().empty()) {
    field.refuse("names no program; write one, as in [./orders, --port, \"3000\"]");
    return false;
  }
  if (field.node->form == Value::Form::scalar && words.front().contains(' ')) {
    field.refuse("is not read by a shell; write its words as a list, or [sh, -c, \"...\"]");
    return false;
  }
  return true;
}

bool read_environment(const Field& field, std::vector<std::string>& variables) {
  if (!field.expect_mapping()) return false;
  for (const Entry& entry : field.node->entries) {
    if (!is_word(entry.key, "_.-")) {
      field.report->add(entry.line, "a variable cannot be named " + shown(entry.key) +
                                        "; use letters, digits and underscores");
    } else if (std::string value; read_verbatim(field.child(entry, "env."), value)) {
      variables.push_back(entry.key + "=" + value);
    }
  }
  return true;
}

/// Startup allows a minute. Liveness is slow to judge, since a restart is the costlier mistake.
ChildProbe usual_probe(ProbeRole role) {
  using std::chrono::seconds;
  if (role == ProbeRole::startup)
    return {.probe = {.interval = seconds{1}, .rule = {.failures = 60, .successes = 1}}};
  return {.probe = {.interval = seconds{role == ProbeRole::liveness ? 10 : 2}, .rule = {.successes = 1}}};
}

Kind<Child> probe_for(ProbeRole role) {
  return {.shape = {.name = "child probe", .words = {"off"}},
          .read = [role](const Field& field, Child& child) {
            if (field.is_off()) return true;
            ChildProbe& probe = child.probes.at(std::to_underlying(role)).emplace(usual_probe(role));
            Lines lines;
            if (!options().child_probe.read(field, probe, lines)) return false;
            check_probe(field, lines, {"http", "tcp", "grpc", "exec"});
            // The other flaws are already reported, as for any probe.
            for (const Flaw& flaw : flaws_in(probe.rules(), role)) {
              if (flaw.key == "successes" && probe.probe.rule.successes > 0)
                field.find("successes")->refuse(flaw.message);
            }
            return true;
          }};
}

}  // namespace

Table<Child> supervisor_keys() {
  using S = SupervisionRules;
  const auto strategy = one_of<Strategy>({{"one_for_one", Strategy::one_for_one},
                                          {"one_for_all", Strategy::one_for_all},
                                          {"rest_for_one", Strategy::rest_for_one}});
  const Table<S> rules{
      Place::supervisor,
      {
          {"strategy", strategy, &S::strategy, "Which children are restarted with one that has ended."},
          {"max_restarts", count(), &S::max_restarts, "The most restarts before the supervisor gives up."},
          {"within", duration(), &S::within, "How long a restart is remembered."},
          {"backoff", duration(), &S::backoff, "The gap before a child's first restart. It then doubles."},
          {"max_backoff", duration(), &S::max_backoff, "The longest gap."},
      }};
  return Table<Child>{
      Place::supervisor,
      {{"children", inheriting<Child>("children"), "What it runs, in the order of starting."}}}
      .with(&Child::rules, rules);
}

Table<Child> child_keys() {
  using S = Child;
  SignalNames signals{
      {"HUP", SIGHUP}, {"QUIT", SIGQUIT}, {"USR1", SIGUSR1}, {"USR2", SIGUSR2}, {"WINCH", SIGWINCH}};
  const auto forwarded = list_of("words", signal_among(signals));
  signals.insert(signals.begin(), {{"TERM", SIGTERM}, {"INT", SIGINT}, {"KILL", SIGKILL}});
  const auto endpoints = list_of("addresses", scalar("address", parse_endpoint));
  return {
      Place::child,
      {
          {"name", scalar("name", parse_name), &S::name, "What logs and metrics call it."},
          {"restart", kind_of_restart(), &S::restart, "Restarts it always, only after a failure, or never."},
          {"command", compound("words", read_command), &S::command, "The program and its arguments."},
          {"directory", scalar("path", parse_file_path), &S::directory, "Where it runs."},
          {"env", compound("variables", read_environment), &S::variables, "Added to its environment."},
          {"stop_signal", signal_among(signals), &S::stop_signal, "What asks it to stop."},
          {"stop_grace", duration(), &S::stop_grace, "From that signal to SIGKILL."},
          {"forward_signals", forwarded, &S::forward_signals, "The signals that are passed on to it."},
          {"serves", endpoints, &S::serves, "The endpoints that get no calls while it is not ready."},
          {"startup", probe_for(ProbeRole::startup), "Passes once it has started."},
          {"liveness", probe_for(ProbeRole::liveness), "Has it restarted if it fails."},
          {"readiness", probe_for(ProbeRole::readiness), "Takes its traffic away while it fails."},
      }};
}

Table<ChildProbe> child_probe_keys() {
  using S = ChildProbe;
  return Table<S>{Place::child_probe,
                  {
                      {"exec", compound("words", read_command), &S::exec, "A command that must exit with 0."},
                      {"delay", duration(), &S::delay, "From the child's launch to the first probe."},
                  }}
      .with(&S::probe, probe_keys(Place::child_probe));
}

}  // namespace ballast::config
