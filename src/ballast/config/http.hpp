#pragma once

#include <string>
#include <string_view>

#include "ballast/config/text.hpp"

// The pieces of HTTP that a file spells out.

namespace ballast::config {

struct Match {
  std::string method{};  ///< Empty for any method.
  std::string path{};    ///< As it is sent: bytes beyond ASCII are percent-encoded.
};

/// "METHOD /path", "/path" or "METHOD".
[[nodiscard]] Parsed<Match> parse_match(std::string_view text);

/// The status of a final response.
[[nodiscard]] Parsed<unsigned> parse_status(std::string_view text);
[[nodiscard]] Parsed<unsigned> parse_failure_status(std::string_view text);

/// The name of a header that leaves the framing of its message alone.
[[nodiscard]] Parsed<std::string> parse_header_name(std::string_view text);

/// A header's name, in lower case.
[[nodiscard]] Parsed<std::string> parse_request_header(std::string_view text);

/// The name, in lower case, in "header:NAME".
[[nodiscard]] Parsed<std::string> parse_named_header(std::string_view text);

/// "address", or "header:NAME" with the name in lower case.
[[nodiscard]] Parsed<std::string> parse_per(std::string_view text);

/// The name, in lower case, of a request header that may be left out of a stale copy's key.
[[nodiscard]] Parsed<std::string> parse_ignored_header(std::string_view text);

}  // namespace ballast::config
