#pragma once

#include <vector>

#include "ballast/config/model.hpp"
#include "ballast/config/reader.hpp"

// How a route stands to its dependency and to the routes before it.

namespace ballast::config {

/// Whether the pattern `earlier` matches every path that `later` does.
[[nodiscard]] bool covers(std::string_view earlier, const std::string& later);

/// A route shares a stage with its dependency unless it sets the stage, or a key that changes the stage.
void note_own_stages(const Field& item, const PolicySettings& inherited, Route& route);

/// Reports each route whose requests an earlier one takes, all of them.
void check_shadows(const std::vector<Route>& routes, Report& report);

}  // namespace ballast::config
