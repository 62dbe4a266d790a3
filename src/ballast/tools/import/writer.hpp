#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ballast/core/settings.hpp"

namespace ballast::tools::importing {

/// A sidecar's file, in which each dependency's addresses are comments to fill in.
[[nodiscard]] std::string file_text(std::string_view service, std::span<const PolicySettings> policies);

}  // namespace ballast::tools::importing
