#pragma once

#include <string>

#include "ballast/tools/drill/result.hpp"
#include "ballast/tools/report/page.hpp"

namespace ballast::tools::drill {

[[nodiscard]] report::Page to_page(const Plan& plan, const Result& result);
[[nodiscard]] std::string to_json(const Plan& plan, const Result& result);
/// A test case for each finding, and a skipped one for each stage that was not reached.
[[nodiscard]] std::string to_junit(const Plan& plan, const Result& result);

/// Its faults and its load, in words.
[[nodiscard]] std::string describe(const Stage& stage);

}  // namespace ballast::tools::drill
