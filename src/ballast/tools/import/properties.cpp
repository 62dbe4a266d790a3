#include "ballast/tools/import/properties.hpp"

#include <utility>

#include "ballast/config/document.hpp"
#include "ballast/config/quantities.hpp"

namespace ballast::tools::importing {
namespace {

using Form = config::Value::Form;

constexpr std::size_t most_properties = 100'000;
constexpr std::size_t longest_name = 1024;
constexpr std::size_t longest_resolved = 4096;
constexpr int most_placeholders = 32;

/// Splits at dots, except within brackets. A list's index is left out.
std::vector<std::string> segments_of(std::string_view key) {
  std::vector<std::string> segments;
  for (bool follows_dot = true; !key.empty();) {
    const bool is_bracketed = key.starts_with('[') && key.contains(']');
    const std::size_t end =
        is_bracketed ? key.find(']') + 1 : std::min(key.find_first_of(".[", 1), key.size());
    const std::string_view segment = is_bracketed ? key.substr(1, end - 2) : key.substr(0, end);
    const bool is_index = is_bracketed && end == key.size() && !follows_dot &&
                          segment.find_first_not_of(config::digits) == std::string_view::npos;
    if (!is_index) segments.emplace_back(segment);
    key.remove_prefix(end);
    follows_dot = key.starts_with('.');
    if (follows_dot) key.remove_prefix(1);
  }
  return segments;
}

std::string text_of(const config::Value& value) {
  std::string text = value.text;
  for (const auto& item : value.items) text += (text.empty() ? "" : ",") + item->text;
  return text;
}

/// `room` is how many more properties the file may have.
void flatten(const config::Value& mapping, const std::string& prefix, std::size_t& room,
             Properties& properties) {
  for (const auto& [key, line, value] : mapping.entries) {
    if (room == 0 || prefix.size() + key.size() > longest_name) continue;
    if (value->entries.empty()) {
      properties.add({.path = segments_of(prefix + key), .text = text_of(*value), .line = line});
      --room;
    } else {
      flatten(*value, prefix + key + ".", room, properties);
    }
  }
}

/// A source file may hold `@project.version@`, which YAML forbids and Maven replaces before Spring reads it.
/// It becomes a placeholder.
std::string without_maven_marks(std::string_view source) {
  std::string text;
  for (auto at = source.find('@'); at != std::string_view::npos; at = source.find('@')) {
    text += source.substr(0, at);
    source.remove_prefix(at + 1);
    const std::string_view name = source.substr(0, source.find('@'));
    const bool is_mark =
        (text.ends_with(": ") || text.ends_with("- ")) && name != source && config::is_word(name, "._-");
    text += is_mark ? "${" + std::string{name} + "}" : "@";
    if (is_mark) source.remove_prefix(name.size() + 1);
  }
  return text.append(source);
}

}  // namespace

std::string relaxed(std::string_view name) {
  std::string word = config::lower_case(name);
  std::erase_if(word, [](char letter) { return letter == '-' || letter == '_'; });
  return word;
}

void Properties::add(Property property) {
  std::string name;
  for (const std::string& segment : property.path) name += (name.empty() ? "" : ".") + segment;
  latest_[relaxed(name)] = all_.size();
  all_.push_back(std::move(property));
}

const Property* Properties::find(std::string_view name) const {
  const auto found = latest_.find(relaxed(name));
  return found == latest_.end() ? nullptr : &all_[found->second];
}

std::optional<std::string> Properties::resolved(std::string text) const {
  for (int count = 0; count < most_placeholders && text.size() <= longest_resolved; ++count) {
    const std::size_t start = text.rfind("${");
    const std::size_t end = text.find('}', start);
    if (end == std::string::npos) return text;
    const std::string inside = text.substr(start + 2, end - start - 2);
    const std::size_t colon = inside.find(':');
    const Property* const named = find(inside.substr(0, colon));
    if (named == nullptr && colon == std::string::npos) break;
    text.replace(start, end + 1 - start, named != nullptr ? named->text : inside.substr(colon + 1));
  }
  return std::nullopt;
}

std::vector<Properties> read_properties(std::string_view text, Notes& notes) {
  std::vector<Properties> documents;
  std::size_t room = most_properties;
  for (const config::ValuePtr& root :
       config::read_foreign_documents(without_maven_marks(text), notes.problems)) {
    if (root->form != Form::mapping) {
      notes.problems.add(root->line,
                         "this is not Spring's YAML, which has `key: value` pairs; a .properties file must "
                         "be converted first");
    }
    flatten(*root, "", room, documents.emplace_back());
  }
  if (room == 0) {
    notes.problems.add(1,
                       "the file has " + std::to_string(most_properties) + " properties or more; split it");
  }
  return documents;
}

config::Parsed<Duration> parse_spring_duration(std::string_view text) {
  std::string plain = config::lower_case(text);
  if (config::parse_number(plain)) plain += "ms";
  // Before the T, an M would be months, which Java's durations do not have.
  if (plain.starts_with('p') && plain.find('m') >= plain.find('t'))
    std::erase_if(plain, [](char letter) { return letter == 'p' || letter == 't'; });
  auto span = config::parse_duration(plain);
  if (span) return span;
  return std::unexpected{"write a duration from 0 to 3650d, as in 500, 2s or PT0.5S"};
}

}  // namespace ballast::tools::importing
