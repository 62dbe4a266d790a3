#pragma once

#include <string>
#include <string_view>

#include "ballast/config/text.hpp"

// `${NAME}` and `${NAME:-default}`. They are expanded within a value, after the YAML is parsed, so a
// variable's text can never become structure.

namespace ballast::config {

/// Hides the braces of variables from YAML, which would end a value at them inside `[...]` or `{...}`.
[[nodiscard]] std::string with_variables_masked(std::string_view source);

/// Of a value from such a source. `$${` stands for `${`.
[[nodiscard]] Parsed<std::string> with_variables_expanded(std::string_view value);

}  // namespace ballast::config
