#include "ballast/config/reader.hpp"

#include <algorithm>

#include "ballast/config/quantities.hpp"
#include "ballast/config/slips.hpp"
#include "ballast/config/strangers.hpp"

namespace ballast::config {
namespace {

using Form = Value::Form;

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

int line_of(std::string_view key, const Lines& lines) {
  for (const auto name : {key, key.substr(0, key.find('.')), std::string_view{}}) {
    if (const auto found = lines.find(name); found != lines.end()) return found->second;
  }
  return unreadable;
}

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
  if (assigned_key(node->text)) {
    refuse("takes `key: value` pairs; " + std::string{use_a_colon});
    return false;
  }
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
  return true;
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
