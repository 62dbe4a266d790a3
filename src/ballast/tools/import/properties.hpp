#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/config/text.hpp"
#include "ballast/core/time.hpp"
#include "ballast/tools/import/notes.hpp"

// YAML as Spring Boot reads it: a flat list of properties, however their keys were nested, dotted and
// spelled.

namespace ballast::tools::importing {

struct Property {
  /// As written, without brackets.
  std::vector<std::string> path{};
  /// A list's items are joined by commas.
  std::string text{};
  int line = 1;
};

/// The one spelling of `maxAttempts`, `max-attempts` and `MAX_ATTEMPTS`.
[[nodiscard]] std::string relaxed(std::string_view name);

class Properties {
 public:
  /// A later property overrides an earlier one of the same name.
  void add(Property property);

  /// In the order in which they were added, the overridden ones included.
  [[nodiscard]] const std::vector<Property>& all() const { return all_; }
  /// `name` is dotted. Null if there is none.
  [[nodiscard]] const Property* find(std::string_view name) const;

  /// Replaces `${name}` and `${name:default}` from these properties. Nothing if one has no value here.
  [[nodiscard]] std::optional<std::string> resolved(std::string text) const;

 private:
  std::vector<Property> all_;
  std::map<std::string, std::size_t> latest_;
};

/// Those of each document.
[[nodiscard]] std::vector<Properties> read_properties(std::string_view text, Notes& notes);

/// Those of the documents that apply under `profiles`; with none, under the profiles that the file activates.
[[nodiscard]] Properties in_effect(std::span<const Properties> documents,
                                   std::span<const std::string> profiles, Notes& notes);

/// Bare milliseconds, a number with its unit, or ISO 8601.
[[nodiscard]] config::Parsed<Duration> parse_spring_duration(std::string_view text);

}  // namespace ballast::tools::importing
