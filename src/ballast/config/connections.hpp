#pragma once

#include <filesystem>

#include "ballast/config/model.hpp"
#include "ballast/config/report.hpp"

namespace ballast::config {

/// Makes the paths of certificates and keys absolute, and reports those that are missing or have no effect.
void settle_tls(File& file, const std::filesystem::path& folder, Report& report);

/// Reports a gateway's routes that lead nowhere or never apply, and dependencies that no request can reach.
void check_ways_in(const File& file, Report& report);

}  // namespace ballast::config
