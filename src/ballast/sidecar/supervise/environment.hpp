#pragma once

#include <string>
#include <vector>

#include "ballast/config/model.hpp"

namespace ballast::sidecar {

/// This process's environment without the variables that hold Ballast's own secrets, whose names it logs.
/// Each is NAME=VALUE.
[[nodiscard]] std::vector<std::string> environment_for_children(const config::File& file);

}  // namespace ballast::sidecar
