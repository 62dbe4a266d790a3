#include "ballast/tools/simulate/scenario/sidecars.hpp"

#include <memory>

#include "ballast/config/loading.hpp"
#include "ballast/config/meaning.hpp"
#include "ballast/tools/simulate/scenario/kinds.hpp"

namespace ballast::tools::simulate {
namespace {

using config::Entry;
using config::Value;
using config::ValuePtr;

constexpr std::size_t most_sidecars = 1000;
/// Nothing listens in a simulation, so a file needs no addresses.
constexpr config::Purpose without_sockets = config::Purpose::library;

/// A copy that stands wholly on one line of the scenario.
ValuePtr moved_to(const Value& value, int line) {
  Value copy = value;
  copy.line = line;
  for (ValuePtr& item : copy.items) item = moved_to(*item, line);
  for (Entry& entry : copy.entries)
    entry = {.key = entry.key, .line = line, .value = moved_to(*entry.value, line)};
  return std::make_shared<const Value>(std::move(copy));
}

/// Null if it has problems.
ValuePtr read_named(const Field& item, const std::filesystem::path& path,
                    std::vector<config::Problem>& elsewhere) {
  const auto text = config::read_text(path);
  if (!text) {
    item.refuse("names " + shown(path.string()) + ", which " + text.error().message);
    return nullptr;
  }
  config::Report report{path.string()};
  const ValuePtr document = config::read_document(*text, report);
  if (document) static_cast<void>(config::read_file(*document, path.parent_path(), without_sockets, report));
  if (report.empty()) return moved_to(*document, item.line);
  for (const config::Problem& problem : report.sorted()) {
    if (std::ranges::count(elsewhere, problem) == 0) elsewhere.push_back(problem);
  }
  return nullptr;
}

/// Their lists may be written as one mapping alone, which is still no part of another.
bool takes_a_list(std::string_view key) { return key == "fallback" || key == "routes" || key == "endpoints"; }

/// Two mappings merge key by key. Any other value replaces the one beneath.
ValuePtr merged(const ValuePtr& beneath, const ValuePtr& above) {
  if (beneath->form != Value::Form::mapping || above->form != Value::Form::mapping) return above;
  Value sum = *beneath;
  for (const Entry& entry : above->entries) {
    const auto same = std::ranges::find(sum.entries, entry.key, &Entry::key);
    if (same == sum.entries.end()) {
      sum.entries.push_back(entry);
    } else if (takes_a_list(entry.key)) {
      *same = entry;
    } else {
      *same = {.key = entry.key, .line = entry.line, .value = merged(same->value, entry.value)};
    }
  }
  return std::make_shared<const Value>(std::move(sum));
}

/// `inbound` is no dependency, so only its own name selects it.
bool selects(std::string_view pattern, const std::string& name) {
  return config::matches(pattern, name) && name.ends_with("/inbound") == pattern.ends_with("/inbound");
}

/// Changes the sections of a file that the policy selects, and adds all their names to `names`.
void write_policy(const Entry& policy, Sidecar& sidecar, std::vector<std::string>& names) {
  Value root = *sidecar.document;
  const auto service = std::ranges::find(root.entries, "service", &Entry::key);
  if (service == root.entries.end()) return;
  const auto offer = [&](Entry& section) {
    names.push_back(std::string{config::trimmed(service->value->text)} + "/" + section.key);
    if (selects(policy.key, names.back())) section.value = merged(section.value, policy.value);
  };
  for (Entry& entry : root.entries) {
    if (entry.key == "inbound") offer(entry);
    if (entry.key != "dependencies") continue;
    Value dependencies = *entry.value;
    std::ranges::for_each(dependencies.entries, offer);
    entry.value = std::make_shared<const Value>(std::move(dependencies));
  }
  sidecar.document = std::make_shared<const Value>(std::move(root));
}

}  // namespace

std::vector<Sidecar> read_sidecars(const Field& field, const std::filesystem::path& folder,
                                   std::vector<config::Problem>& elsewhere) {
  std::vector<Sidecar> sidecars;
  for (const Field& item : listed_items(field, most_sidecars)) {
    if (item.node->form != Value::Form::scalar) {
      sidecars.push_back({.document = std::make_shared<const Value>(*item.node), .folder = folder});
    } else if (std::string name; name_kind().read(item, name)) {
      const std::filesystem::path path = folder / name;
      if (ValuePtr document = read_named(item, path, elsewhere))
        sidecars.push_back({.document = std::move(document), .folder = path.parent_path()});
    }
  }
  return sidecars;
}

std::optional<graph::Graph> join_sidecars(const Setting& setting, config::Report& report) {
  std::vector<Sidecar> sidecars = setting.sidecars;
  for (const Entry& policy : setting.policies) {
    std::vector<std::string> names;
    for (Sidecar& sidecar : sidecars) write_policy(policy, sidecar, names);
    if (std::ranges::any_of(names, [&](const std::string& name) { return selects(policy.key, name); }))
      continue;
    report.add(policy.line,
               shown(policy.key) + " names no SERVICE/DEPENDENCY of the sidecars; " +
                   config::suggestion(policy.key, std::vector<std::string_view>{names.begin(), names.end()}));
  }

  std::vector<graph::Source> sources;
  for (const auto& [document, folder] : sidecars) {
    sources.push_back({.path = "the sidecar on line " + std::to_string(document->line),
                       .file = config::read_file(*document, folder, without_sockets, report)});
    if (!sources.back().file.lines.contains("service"))
      report.add(document->line, "this sidecar lacks `service`; add it, as in `service: orders`");
  }
  if (!report.empty()) return std::nullopt;
  graph::Joined joined = graph::join(std::move(sources));
  if (joined) return std::move(*joined);
  for (const config::Problem& problem : joined.error()) report.add(problem.line.value_or(1), problem.message);
  return std::nullopt;
}

}  // namespace ballast::tools::simulate
