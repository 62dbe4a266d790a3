#pragma once

#include <string_view>

namespace ballast::sidecar::admin {

/// Such as "1.2.0".
[[nodiscard]] constexpr std::string_view version() { return BALLAST_VERSION; }

}  // namespace ballast::sidecar::admin
