#pragma once

#include <string>

#include "ballast/tools/report/page.hpp"

namespace ballast::tools::report {

/// One file that needs no network. Only its charts need scripts.
[[nodiscard]] std::string to_html(const Page& page);

}  // namespace ballast::tools::report
