#pragma once

#include <optional>
#include <string_view>

namespace ballast::config {

/// A common mistake in typing or pasting YAML.
struct Slip {
  int line;
  std::string_view cause;  ///< With its mend.
};

/// The likely reason that a parser gave up on `line`. It often notices one line late.
[[nodiscard]] std::optional<Slip> slip_near(std::string_view text, int line);

}  // namespace ballast::config
