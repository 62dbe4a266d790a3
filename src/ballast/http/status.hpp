#pragma once

#include <string_view>

namespace ballast::http {

/// Such as "Not Found".
[[nodiscard]] std::string_view phrase_of(unsigned status);

}  // namespace ballast::http
