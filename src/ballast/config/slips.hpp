#pragma once

#include <optional>
#include <string_view>

namespace ballast::config {

/// A common mistake in typing or pasting YAML.
struct Slip {
  int line;
  std::string_view cause;  ///< With its mend.
};

inline constexpr std::string_view use_a_colon = "use a colon in place of `=`, as in `timeout: 2s`";
inline constexpr std::string_view space_the_dash = "in a list, put a space after the dash";
inline constexpr std::string_view braces_for_variables = "a variable needs braces, as in ${NAME}";

/// The key, if `text` has the form `key = value`.
[[nodiscard]] std::optional<std::string_view> assigned_key(std::string_view text);

/// The likely reason that a parser gave up on `line`. It often notices one line late.
[[nodiscard]] std::optional<Slip> slip_near(std::string_view text, int line);

}  // namespace ballast::config
