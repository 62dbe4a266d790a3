#include "ballast/config/variables.hpp"

#include <cstdlib>

#include "ballast/config/document.hpp"

namespace ballast::config {
namespace {

// Unicode keeps these two for a program's own use.
constexpr std::string_view masked_open = "\uFDD0";
constexpr std::string_view masked_close = "\uFDD1";
constexpr std::size_t longest_reference = 1024;

/// What lies between the braces, if `text` starts with `${` and they close on that line.
std::optional<std::string_view> reference_at(std::string_view text) {
  const std::size_t end = text.starts_with("${") ? text.substr(0, longest_reference).find_first_of("}\n") : 0;
  if (end == 0 || end == std::string_view::npos || text[end] != '}') return std::nullopt;
  return text.substr(2, end - 2);
}

std::string_view name_in(std::string_view reference) { return reference.substr(0, reference.find(":-")); }

std::string unmasked(std::string_view value) {
  std::string text;
  while (!value.empty()) {
    const bool opens = value.starts_with(masked_open);
    const bool is_mask = opens || value.starts_with(masked_close);
    const char brace = opens ? '{' : '}';
    text += is_mask ? brace : value.front();
    value.remove_prefix(is_mask ? masked_open.size() : 1);
  }
  return text;
}

Parsed<std::string_view> value_of(std::optional<std::string_view> reference) {
  if (!reference || !is_word(name_in(*reference), "_")) {
    return std::unexpected{
        "write a variable as `${NAME}` or `${NAME:-default}`, or `$${` for those two characters"};
  }
  const std::string name{name_in(*reference)};
  const char* const set = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): Ballast never sets one
  if (name.size() < reference->size())
    return set != nullptr && *set != '\0' ? set : reference->substr(name.size() + 2);
  if (set != nullptr) return set;
  return std::unexpected{"the environment variable " + shown(name) +
                         " is not set; set it, give a default as in " + shown("${" + name + ":-VALUE}") +
                         ", or write `$${` if this is only text"};
}

}  // namespace

std::string with_variables_masked(std::string_view source) {
  std::string masked;
  while (!source.empty()) {
    const auto reference = reference_at(source);
    if (reference && is_word(name_in(*reference), "_")) {
      masked.append("$").append(masked_open).append(*reference).append(masked_close);
      source.remove_prefix(reference->size() + 3);
    } else {
      masked += source.front();
      source.remove_prefix(1);
    }
  }
  return masked;
}

Parsed<std::string> with_variables_expanded(std::string_view value) {
  if (!value.contains('$')) return std::string{value};
  const std::string whole = unmasked(value);
  std::string text;
  for (std::string_view rest = whole; !rest.empty();) {
    if (rest.starts_with("$${")) {
      text += "${";
      rest.remove_prefix(3);
    } else if (rest.starts_with("${")) {
      const auto reference = reference_at(rest);
      const auto meaning = value_of(reference);
      if (!meaning) return std::unexpected{meaning.error()};
      text += *meaning;
      if (text.size() > largest_file) return std::unexpected{"variables expand to more than 2 MiB"};
      rest.remove_prefix(reference->size() + 3);
    } else {
      text += rest.front();
      rest.remove_prefix(1);
    }
  }
  return text;
}

}  // namespace ballast::config
