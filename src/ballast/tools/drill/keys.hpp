#pragma once

#include "ballast/config/table.hpp"
#include "ballast/tools/drill/plan.hpp"

namespace ballast::tools::drill {

/// The keys of a drill's file. They leave empty each subject and sidecar that is not named.
[[nodiscard]] const config::Table<Plan>& plan_keys();

}  // namespace ballast::tools::drill
