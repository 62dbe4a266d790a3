#include "ballast/config/reader.hpp"

#include <algorithm>
#include <array>

#include "ballast/config/quantities.hpp"

namespace ballast::config {
namespace {

using Form = Value::Form;

struct Unsupported {
  std::string_view key;
  std::string_view value{};  ///< How the value starts. If empty, the key itself is not supported.
};

constexpr auto unsupported = std::to_array<Unsupported>({
    {.key = "store"},
    {.key = "supervise"},
    {.key = "idempotency"},
    {.key = "fence"},
    {.key = "fallback.queue"},
    {.key = "endpoints", .value = "https://"},
    {.key = "address", .value = "https://"},
    {.key = "peers", .value = "https://"},
    {.key = "protocol", .value = "http2"},
});

/// For "retry.attempts" this is "retry.", and for "timeout" it is empty.
std::string_view prefix_of(std::string_view name) { return name.substr(0, name.rfind('.') + 1); }
std::string_view leaf_of(std::string_view name) { return name.substr(prefix_of(name).size()); }

std::string home_of(const Key& key) {
  if (const auto prefix = prefix_of(key.name); !prefix.empty()) {
    return "under " + shown(prefix.substr(0, prefix.size() - 1));
  }
  switch (key.place) {
    case Place::file: return "at the top level";
    case Place::dependency: return "in a dependency or `inbound`";
    case Place::route: return "in a route";
    case Place::policy: return "directly in a dependency, a route, `inbound` or `defaults`";
    case Place::fallback: return "under `fallback`";
    case Place::static_reply: return "under `static`";
    case Place::endpoint: return "in an item of `endpoints`";
    case Place::tenant: return "under a tenant's name in `tenants`";
  }
  return {};
}

/// Every place that has a key called `name`.
std::string homes_of(std::string_view name) {
  std::string homes;
  for (const Key& key : declared_keys()) {
    if (leaf_of(key.name) == name) homes.append(homes.empty() ? "" : " or ").append(home_of(key));
  }
  return homes;
}

/// Reports an entry that is not among `keys`, and returns the key that it stands in for, if any.
std::string report_stranger(const Field& mapping, const Entry& entry, const std::string& prefix,
                            std::span<const Key> keys) {
  Report& report = *mapping.report;
  std::vector<std::string_view> siblings;
  for (const Key& key : keys) {
    if (prefix_of(key.name) == prefix) siblings.push_back(leaf_of(key.name));
  }
  std::string name = prefix + entry.key;
  const auto is_this = [&](const Unsupported& row) {
    return row.value.empty() && (row.key == name || row.key == mapping.key + "." + entry.key);
  };
  if (std::ranges::any_of(unsupported, is_this)) {
    report.add(entry.line, shown(name) + " is not supported by this version; remove it");
    return name;
  }
  if (const auto homes = homes_of(entry.key); !homes.empty()) {
    report.add(entry.line, shown(entry.key) + " does not belong here; it goes " + homes);
    return {};
  }
  if (std::ranges::find(keys, name, &Key::name) != keys.end()) {
    const auto stage = name.substr(0, name.find('.'));
    report.add(entry.line, "unknown key " + shown(name) + "; nest it, as in `" + stage + ": {" +
                               std::string{leaf_of(name)} + ": ...}`");
    return {};
  }
  const auto mend = entry.key.contains(':') ? "put a space after the colon" : suggestion(entry.key, siblings);
  report.add(entry.line, "unknown key " + shown(entry.key) + "; " + mend);
  const auto meant = closest(entry.key, siblings);
  return meant ? prefix + std::string{*meant} : "";
}

/// Reads one level, and returns the stages in it that have keys of their own.
std::vector<Field> read_level(const Field& mapping, const std::string& prefix, std::span<const Key> keys,
                              const Store& store, Lines& lines) {
  std::vector<Field> stages;
  for (const Entry& entry : mapping.node->entries) {
    if (mapping.report->full()) break;
    if (mapping.key.empty() && entry.key.starts_with("x-")) continue;
    const Field field = mapping.child(entry, prefix);
    const auto key = std::ranges::find(keys, field.key, &Key::name);
    if (key == keys.end() || entry.key.contains('.')) {
      const auto meant = report_stranger(mapping, entry, prefix, keys);
      if (!meant.empty()) lines.emplace(meant, unreadable);
      continue;
    }
    lines[field.key] = store(static_cast<std::size_t>(key - keys.begin()), field) ? field.line : unreadable;
    if (key->shape.name == "stage" || key->shape.name == "group") stages.push_back(field);
  }
  return stages;
}

}  // namespace

Field Field::child(const Entry& entry, std::string_view prefix) const {
  // A single value is mended where it is written, which for an alias is at its anchor.
  const int at = entry.value->form == Form::scalar ? entry.value->line : entry.line;
  return {.node = entry.value.get(), .key = std::string{prefix} + entry.key, .line = at, .report = report};
}

std::optional<Field> Field::find(std::string_view name) const {
  const auto entry = std::ranges::find(node->entries, name, &Entry::key);
  return entry == node->entries.end() ? std::nullopt : std::optional{child(*entry)};
}

std::vector<Field> Field::items() const {
  if (node->form != Form::list) return {*this};
  std::vector<Field> fields;
  fields.reserve(node->items.size());
  for (const auto& item : node->items) {
    const int at = item->form == Form::nothing ? line : item->line;
    fields.push_back({.node = item.get(), .key = key, .line = at, .report = report});
  }
  return fields;
}

bool Field::is_off() const { return !parse_switch(trimmed(node->text)).value_or(true); }

bool Field::expect_mapping() const {
  if (node->form == Form::mapping || node->form == Form::nothing) return true;
  refuse(node->form == Form::list
             ? "takes `key: value` pairs, not a list; remove the dashes or brackets"
             : "takes `key: value` pairs, with a space after each colon, not " + shown(node->text));
  return false;
}

bool Field::expect_scalar() const {
  if (node->form != Form::scalar) {
    refuse(node->form == Form::nothing ? "has no value; write one, or remove the key"
                                       : "takes a single value here; if this is text, put it in quotes");
    return false;
  }
  const auto is_this = [&](const Unsupported& row) {
    return row.key == key && !row.value.empty() && lower_case(node->text).starts_with(row.value);
  };
  const auto* row = std::ranges::find_if(unsupported, is_this);
  if (row == unsupported.end()) return true;
  refuse("cannot be " + shown(node->text) + ": " + std::string{row->value} +
         " is not supported by this version");
  return false;
}

void Field::refuse(std::string_view predicate) const {
  report->add(line, (key.empty() ? "the file" : shown(key)) + " " + std::string{predicate});
}

void read_keys(const Field& mapping, std::span<const Key> keys, const Store& store, Lines& lines) {
  lines[""] = mapping.line;
  for (const Field& stage : read_level(mapping, "", keys, store, lines)) {
    read_level(stage, stage.key + ".", keys, store, lines);
  }
}

}  // namespace ballast::config
