#include "ballast/config/http.hpp"

#include <algorithm>
#include <array>

#include "ballast/config/model.hpp"
#include "ballast/config/quantities.hpp"

namespace ballast::config {
namespace {

constexpr std::string_view match_forms = "write `GET /items/*`, `/items/*` or `GET`";
constexpr auto usual_methods = std::to_array<std::string_view>(
    {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "CONNECT", "QUERY"});
constexpr auto always_keyed =
    std::to_array<std::string_view>({"authorization", "proxy-authorization", "cookie", "x-api-key", "host"});

Parsed<std::string> parse_method(std::string_view text) {
  if (text.empty() || text == "*") return std::string{};
  if (!is_word(text, "-_")) return std::unexpected{std::string{match_forms}};
  if (const auto meant = closest(text, usual_methods); meant && *meant != text) {
    return std::unexpected{shown(text) + " is not a method; " + suggestion(text, usual_methods)};
  }
  if (text != upper_case(text)) return std::unexpected{"a method is in capitals, and a path starts with /"};
  return std::string{text};
}

Parsed<std::string> parse_path(std::string_view text) {
  if (text.empty()) return "*";
  if (!text.starts_with('/') && !text.starts_with('*')) return std::unexpected{"a path starts with /"};
  if (text.contains(' ')) return std::unexpected{"a route has one path; write a space in it as %20"};
  if (text.find_first_of("?#") != std::string_view::npos) {
    return std::unexpected{"only the path is matched; remove the query or fragment"};
  }
  if (text.find_first_of("{}<>") != std::string_view::npos || text.contains("/:")) {
    return std::unexpected{"a path has no named parameters; write * for the part that varies"};
  }
  std::string path;
  for (const char byte : text)
    path += static_cast<unsigned char>(byte) < 0x80 ? std::string{byte} : escaped("%", byte);
  return path;
}

/// Any header's name, in lower case.
Parsed<std::string> parse_token(std::string_view text) {
  if (is_word(text, "!#$%&'*+-.^_`|~")) return lower_case(text);
  return std::unexpected{"HTTP does not allow it; use letters, digits and hyphens"};
}

}  // namespace

Parsed<Match> parse_match(std::string_view text) {
  if (text.empty()) return std::unexpected{std::string{match_forms}};
  if (const auto line = parse_line(text); !line) return std::unexpected{line.error()};
  const bool only_path = text.starts_with('/') || (text.starts_with('*') && !text.starts_with("* "));
  const auto method_text = text.substr(0, only_path ? 0 : text.find(' '));
  const auto method = parse_method(method_text);
  if (!method) return std::unexpected{method.error()};
  const auto path = parse_path(trimmed(text.substr(method_text.size())));
  if (!path) return std::unexpected{path.error()};
  return Match{.method = *method, .path = *path};
}

Parsed<unsigned> parse_status(std::string_view text) {
  const auto status = parse_count(text).value_or(0);
  if (status < 200 || status > 599) return std::unexpected{"a status is a number from 200 to 599"};
  return status;
}

Parsed<unsigned> parse_failure_status(std::string_view text) {
  if (const auto status = parse_status(text).value_or(0); status >= 400) return status;
  return std::unexpected{"list each status as a number from 400 to 599"};
}

Parsed<std::string> parse_header_name(std::string_view text) {
  auto name = parse_token(text);
  if (!name) return name;
  if (*name == "content-length" || *name == "transfer-encoding" || *name == "connection") {
    return std::unexpected{"Ballast frames the reply itself; remove this header"};
  }
  return std::string{text};
}

Parsed<std::string> parse_request_header(std::string_view text) {
  if (text.contains('*')) return std::unexpected{"there are no wildcards here; name each header"};
  return parse_token(text);
}

Parsed<std::string> parse_named_header(std::string_view text) {
  if (lower_case(text).starts_with(per_header)) {
    if (auto name = parse_token(trimmed(text.substr(per_header.size())))) return name;
  }
  return std::unexpected{"write a header's name, as in `header:X-Account`"};
}

Parsed<std::string> parse_per(std::string_view text) {
  if (lower_case(text) == "address") return "address";
  if (const auto name = parse_named_header(text)) return std::string{per_header} + *name;
  return std::unexpected{"write `address`, or a header's name as in `header:X-Tenant`"};
}

Parsed<std::string> parse_ignored_header(std::string_view text) {
  auto name = parse_request_header(text);
  if (name && std::ranges::find(always_keyed, *name) != always_keyed.end()) {
    return std::unexpected{"it says whose reply it is, so one user would get another's reply; remove it"};
  }
  return name;
}

}  // namespace ballast::config
