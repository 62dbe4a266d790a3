#include "ballast/config/slips.hpp"

#include <algorithm>

#include "ballast/config/text.hpp"

namespace ballast::config {
namespace {

std::string_view line_at(std::string_view text, int line) {
  for (; line > 1 && text.contains('\n'); --line) text.remove_prefix(text.find('\n') + 1);
  return text.substr(0, text.find('\n'));
}

/// Empty if the line looks right.
std::string_view slip_in(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (line.contains('\r')) return "lines end in a lone carriage return; save the file with LF or CRLF";
  const auto content = trimmed(line.substr(0, line.find('#')));
  if (content.empty()) return {};
  if (line.substr(0, line.find_first_not_of(" \t")).contains('\t')) {
    return "this line is indented with a tab; use spaces";
  }
  if (content.starts_with("```")) return "this is a Markdown fence; remove it";
  if (content.contains("\u00A0")) return "this line holds a no-break space; type a plain space";
  if (content.contains("]:") && !content.contains('"') && !content.contains('\'')) {
    return "put an IPv6 address in quotes, as in \"[::1]:8080\"";
  }
  if (assigned_key(content)) return use_a_colon;
  if (content.starts_with('-') && is_word(content.substr(1, 1), "")) return space_the_dash;
  const auto colon = content.find(':');
  if (colon < content.size() - 1 && is_word(content.substr(0, colon), "_-") && content[colon + 1] != ' ') {
    return "put a space after the colon";
  }
  return {};
}

}  // namespace

std::optional<std::string_view> assigned_key(std::string_view text) {
  const auto key = trimmed(text.substr(0, text.find('=')));
  return text.contains('=') && is_word(key, "_-") ? std::optional{key} : std::nullopt;
}

std::optional<Slip> slip_near(std::string_view text, int line) {
  for (const int suspect : {line, std::max(line - 1, 1)}) {
    if (const auto cause = slip_in(line_at(text, suspect)); !cause.empty())
      return Slip{.line = suspect, .cause = cause};
  }
  return std::nullopt;
}

}  // namespace ballast::config
