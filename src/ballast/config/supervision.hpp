#pragma once

#include <filesystem>

#include "ballast/config/model.hpp"
#include "ballast/config/table.hpp"

namespace ballast::config {

/// A child that has `children` also takes the keys of a supervisor.
[[nodiscard]] Table<Child> supervisor_keys();
[[nodiscard]] Table<Child> child_keys();
[[nodiscard]] Table<ChildProbe> child_probe_keys();

/// Reads `supervise`, if `root` has it, once the rest of `file` is known.
void read_supervision(const Field& root, const std::filesystem::path& folder, File& file);

}  // namespace ballast::config
