#include "ballast/config/fallbacks.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace ballast::config {
namespace {

constexpr std::size_t longest_chain = 4;

/// A dependency, and those that it or any of its routes falls back to.
struct Link {
  std::string_view name{};
  std::map<std::size_t, int> targets{};  ///< Each with the line that names it.
  std::vector<std::size_t> sources{};
  /// The targets whose chains are not yet measured. Only a loop leaves any in the end.
  std::size_t unmeasured = 0;
  std::size_t length = 0;
  bool reported = false;
};

std::vector<Link> links_of(const File& file, Report& report) {
  std::vector<std::string_view> names;
  std::map<std::string_view, std::size_t> indices;
  for (const Dependency& dependency : file.dependencies) {
    indices.emplace(dependency.name, names.size());
    names.emplace_back(dependency.name);
  }
  std::vector<Link> links(names.size() + 1);
  std::set<std::pair<int, std::string_view>> strangers;
  const auto add = [&](const Dependency& dependency, std::size_t index) {
    links[index].name = dependency.name;
    for (const OtherDependency* other : fallback_dependencies(dependency)) {
      if (const auto target = indices.find(other->name); target != indices.end()) {
        if (links[index].targets.emplace(target->second, other->line).second)
          links[target->second].sources.push_back(index);
      } else if (!report.full() && strangers.emplace(other->line, other->name).second) {
        const auto meant = closest(other->name, names);
        report.add(other->line,
                   "there is no dependency " + shown(other->name) + " to fall back to; " +
                       (meant ? "did you mean " + shown(*meant) + "?" : "add it under `dependencies`"));
      }
    }
  };
  for (std::size_t index = 0; index < names.size(); ++index) add(file.dependencies[index], index);
  if (file.inbound) add(*file.inbound, names.size());
  return links;
}

/// Works back from the ends of the chains.
void measure(std::vector<Link>& links) {
  std::vector<const Link*> measured;
  for (Link& link : links) {
    link.unmeasured = link.targets.size();
    if (link.unmeasured == 0) measured.push_back(&link);
  }
  while (!measured.empty()) {
    const Link& target = *measured.back();
    measured.pop_back();
    for (const std::size_t index : target.sources) {
      Link& source = links[index];
      source.length = std::max(source.length, target.length + 1);
      if (--source.unmeasured == 0) measured.push_back(&source);
    }
  }
}

/// The target of `link` that leads furthest, and its line.
std::pair<std::size_t, int> furthest(const std::vector<Link>& links, const Link& link) {
  return *std::ranges::max_element(link.targets, {}, [&](const auto& target) {
    return std::pair{links[target.first].unmeasured > 0, links[target.first].length};
  });
}

void report_loop(std::vector<Link>& links, std::size_t at, Report& report) {
  std::vector<std::size_t> path;
  for (; !links[at].reported; at = furthest(links, links[at]).first) {
    links[at].reported = true;
    path.push_back(at);
  }
  path.erase(path.begin(), std::ranges::find(path, at));
  if (path.empty()) return;
  std::string text;
  for (const std::size_t index : path) text += shown(links[index].name) + " -> ";
  report.add(furthest(links, links[path.back()]).second, "fallbacks loop: " + text + shown(links[at].name) +
                                                             "; give " + shown(links[path.back()].name) +
                                                             " another fallback, or `fallback: off`");
}

void report_length(const std::vector<Link>& links, const Link& first, Report& report) {
  std::string text = shown(first.name);
  for (const Link* link = &first; !link->targets.empty();) {
    link = &links[furthest(links, *link).first];
    text += " -> " + shown(link->name);
  }
  report.add(furthest(links, first).second, "fallbacks lead through more than " +
                                                std::to_string(longest_chain) +
                                                " other dependencies: " + text + "; shorten the chain");
}

}  // namespace

void check_order(const Field& level, bool answers_writes) {
  const auto list = level.find("fallback");
  if (!list) return;
  bool follows_static = false;
  bool follows_queue = false;
  for (const Field& item : list->items()) {
    const bool is_queue = item.find("queue") || item.node->text == "queue";
    if (is_queue && std::exchange(follows_queue, true)) item.refuse("has a second `queue`; keep only one");
    // A write passes by a static reply that answers only reads, and a dependency or a queue may take it.
    const bool takes_writes = !answers_writes && (is_queue || item.find("dependency"));
    if (follows_static && !takes_writes)
      item.refuse("could never reach this item, because the `static` before it answers; put `static` last");
    follows_static = follows_static || item.find("static");
  }
}

void check_chains(const File& file, Report& report) {
  auto links = links_of(file, report);
  measure(links);
  for (std::size_t index = 0; index < links.size(); ++index) {
    if (links[index].unmeasured > 0) {
      report_loop(links, index, report);
    } else if (links[index].length == longest_chain + 1) {
      report_length(links, links[index], report);
    }
  }
}

void check_forced_fallback(const Dependency& dependency, Report& report) {
  const auto forced_on_line = [](const auto& level) {
    const bool forced = level.rules.policy.force.fallback == FallbackForce::active;
    return forced ? level.lines.at("force.fallback") : unreadable;
  };
  const auto has_fallback = [](const auto& level) {
    const auto line = level.lines.find("fallback");
    return !level.rules.fallback.empty() || (line != level.lines.end() && line->second == unreadable);
  };
  const auto refuse = [&](int line, const std::string& owner) {
    if (line != unreadable)
      report.add(line, "`force.fallback` is on, but " + shown(owner) + " has no `fallback`; add one");
  };
  // A dependency's force is for whichever of its routes have a fallback.
  if (!has_fallback(dependency) && std::ranges::none_of(dependency.routes, has_fallback))
    refuse(forced_on_line(dependency), dependency.name);
  for (const Route& route : dependency.routes) {
    if (!has_fallback(route) && forced_on_line(route) != forced_on_line(dependency))
      refuse(forced_on_line(route), route.match);
  }
}

}  // namespace ballast::config
