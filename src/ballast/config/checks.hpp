#pragma once

#include "ballast/config/model.hpp"
#include "ballast/config/report.hpp"

// What can be wrong though every single value is well formed.

namespace ballast::config {

/// Reports each flaw of `policy` on the line that set it.
void check_policy(const PolicySettings& policy, const Lines& lines, Report& report);

/// Reports listeners that share an address, and endpoints that lead back to their own listener.
/// It runs last, and follows fallbacks too if the file is otherwise sound.
void check_listeners(const File& file, Report& report);

}  // namespace ballast::config
