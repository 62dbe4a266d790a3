#pragma once

#include <filesystem>

#include "ballast/config/model.hpp"
#include "ballast/config/table.hpp"

namespace ballast::config {

[[nodiscard]] Table<Members> members_keys();

/// Fills in what `members` takes from the rest of the file, and reports what cannot work.
void settle_members(File& file, const std::filesystem::path& folder, Report& report);

}  // namespace ballast::config
