#pragma once

#include <string>
#include <string_view>

// Routes match the path as servers read it. Otherwise `/search/../pay` would pass for a search, and
// `/%6cogin` would escape the limit on logins. The path that is forwarded stays as it came.

namespace ballast::sidecar {

/// With percent escapes decoded, except that of a slash.
[[nodiscard]] std::string literal_path(std::string_view path);

/// With all escapes decoded, and repeated slashes and dot segments resolved. Not every server does that.
[[nodiscard]] std::string resolved_path(std::string_view path);

/// A quick test that neither would change anything.
[[nodiscard]] bool is_plain_path(std::string_view path);

}  // namespace ballast::sidecar
