#pragma once

#include <optional>
#include <string_view>

// The pages in the repository's folder `web`, which are built into the program.

namespace ballast::web {

/// A page may load and ask only its own origin, cannot turn text into markup, and cannot be framed.
inline constexpr std::string_view content_security_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

struct File {
  std::string_view type;
  std::string_view content;
};

/// `path` is as in a URL, such as "/dashboard/main.js".
[[nodiscard]] std::optional<File> find_file(std::string_view path);

}  // namespace ballast::web
