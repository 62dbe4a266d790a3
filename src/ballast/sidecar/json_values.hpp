#pragma once

#include <string>
#include <string_view>

// Values for the logs that are lines of JSON.

namespace ballast::sidecar {

/// `null` if it is empty.
[[nodiscard]] std::string json_text(std::string_view text);
/// A client's bytes need not be UTF-8, so all beyond ASCII are spelt as in a URL.
[[nodiscard]] std::string json_bytes(std::string_view bytes);
/// The wall clock's time, to the millisecond.
[[nodiscard]] std::string json_now();

}  // namespace ballast::sidecar
