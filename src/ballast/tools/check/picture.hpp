#pragma once

#include <string>

#include "ballast/tools/check/check.hpp"

namespace ballast::tools::check {

/// The call graph in Graphviz's DOT language.
[[nodiscard]] std::string picture_of(const System& system, const Verdict& verdict);

}  // namespace ballast::tools::check
