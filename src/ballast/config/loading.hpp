#pragma once

#include <filesystem>

#include "ballast/config/document.hpp"

// The second step of `load`, after `read_document`, for a file that holds or changes others.

namespace ballast::config {

/// The result means nothing if a problem was reported. Its paths start from `folder`.
[[nodiscard]] File read_file(const Value& root, const std::filesystem::path& folder, Purpose purpose,
                             Report& report);

}  // namespace ballast::config
