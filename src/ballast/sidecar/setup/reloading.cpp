#include "ballast/sidecar/setup/reloading.hpp"

#include <filesystem>
#include <set>

#include <fmt/ranges.h>

#include "ballast/config/load.hpp"

namespace ballast::sidecar {
namespace {

std::vector<config::Problem> changes_that_need_a_start(const std::string& path, const config::File& before,
                                                       const config::File& file) {
  std::vector<config::Problem> problems;
  const auto refuse = [&](std::string_view key) {
    const auto line = file.lines.find(key);
    problems.push_back({.file = path,
                        .line = line != file.lines.end() ? line->second : 1,
                        .message = fmt::format(
                            "`{}` is read only at the start; undo the change, or start a new process", key)});
  };
  const auto check = [&](std::string_view key, auto config::File::* member) {
    if (before.*member != file.*member) refuse(key);
  };
  const auto check_members = [&](std::string_view key, auto config::Members::* member) {
    if (before.members.*member != file.members.*member) refuse(key);
  };
  check("service", &config::File::service);
  check("admin", &config::File::admin);
  check("probe", &config::File::probe);
  check("threads", &config::File::threads);
  check("access_log", &config::File::access_log);
  check("head_timeout", &config::File::head_timeout);
  check("keep_alive", &config::File::keep_alive);
  check("supervise", &config::File::supervise);
  check("store", &config::File::store);
  check_members("members.coordinator", &config::Members::coordinator);
  check_members("members.ttl", &config::Members::ttl);
  check_members("members.gossip", &config::Members::gossip);
  if (before.members.gossip == file.members.gossip)
    check_members("members.advertise_gossip", &config::Members::advertise_gossip);
  if (before.members.rounds.interval != file.members.rounds.interval) refuse("members.interval");
  if (before.members.rounds.threshold != file.members.rounds.threshold) refuse("members.phi");
  if (before.service == file.service) check("reconciliation_log", &config::File::reconciliation_log);
  return problems;
}

/// Their callers were told that they will be delivered.
void add_stranded_queues(const std::string& path, const Generation& running, const config::File& file,
                         std::vector<config::Problem>& problems) {
  for (Dependency& dependency : running.each_dependency()) {
    const std::string& name = dependency.config().name;
    const auto delivers = [&](const config::Dependency* one) { return one->name == name && has_queue(*one); };
    if (!dependency.queue().has_backlog() || std::ranges::any_of(all_dependencies(file), delivers)) continue;
    problems.push_back(
        {.file = path,
         .line = 1,
         .message = fmt::format("`{}` has queued requests that nothing would deliver; keep its `queue` until "
                                "they are, or drop them with `ballast queue`",
                                name)});
  }
}

std::set<std::string> scopes_in(const config::Dependency& dependency) {
  std::set<std::string> scopes;
  const auto add = [&](const config::Rules& rules) {
    if (rules.idempotency.enabled) scopes.insert(rules.idempotency.scope);
  };
  add(dependency.rules);
  for (const config::Route& route : dependency.routes) add(route.rules);
  return scopes;
}

/// A key under another scope is another key, so every repeat of an earlier request would run again.
void add_lost_scopes(const std::string& path, const Generation& running, const config::File& file,
                     std::vector<config::Problem>& problems) {
  for (const config::Dependency* dependency : all_dependencies(file)) {
    const auto before = running.index_by_name.find(dependency->name);
    if (before == running.index_by_name.end()) continue;
    const std::set<std::string> scopes = scopes_in(*dependency);
    if (scopes.empty() ||
        std::ranges::includes(scopes, scopes_in(running.dependencies[before->second]->config())))
      continue;
    problems.push_back(
        {.file = path,
         .line = dependency->lines.at(""),
         .message = fmt::format("with another `idempotency.scope`, `{}` would not recognise the keys that it "
                                "has; start a new process once no caller may still repeat one",
                                dependency->name)});
  }
}

}  // namespace

std::expected<config::File, std::string> reread(const std::string& path, const Generation& running) {
  // Opening a pipe could block for ever.
  if (std::error_code ignored; std::filesystem::is_other(path, ignored))
    return std::unexpected{path + ": only a regular file can be read again"};
  auto file = config::load(path);
  std::vector<config::Problem> problems =
      file ? changes_that_need_a_start(path, running.file(), *file) : file.error();
  if (file) {
    add_stranded_queues(path, running, *file, problems);
    add_lost_scopes(path, running, *file, problems);
  }
  if (problems.empty()) return std::move(*file);
  std::vector<std::string> lines;
  lines.reserve(problems.size());
  for (const config::Problem& problem : problems) lines.push_back(to_string(problem));
  return std::unexpected{fmt::to_string(fmt::join(lines, "\n"))};
}

}  // namespace ballast::sidecar
