#pragma once

#include <string>
#include <string_view>

// Routes match the path as a server reads it. Otherwise `/search/../pay` would pass for a search, and
// `/%6cogin` would escape the limit on logins. The path that is forwarded stays as it came.

namespace ballast::sidecar {

/// With percent escapes decoded, and repeated slashes and dot segments resolved.
[[nodiscard]] std::string normal_path(std::string_view path);

/// A quick test that `normal_path` would change nothing.
[[nodiscard]] bool is_normal_path(std::string_view path);

/// In `pattern`, `*` stands for any run of characters.
[[nodiscard]] bool matches(std::string_view pattern, std::string_view path);

}  // namespace ballast::sidecar
