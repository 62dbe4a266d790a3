#pragma once

#include <string>

#include "ballast/tools/report/page.hpp"

namespace ballast::cli {

/// All of an experiment's report but its charts.
[[nodiscard]] std::string page_text(const tools::report::Page& page);

}  // namespace ballast::cli
