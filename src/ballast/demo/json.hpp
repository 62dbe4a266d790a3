#pragma once

#include <span>
#include <string>

#include "ballast/demo/figures.hpp"

namespace ballast::demo {

[[nodiscard]] std::string to_json(std::span<const Comparison> comparisons, Duration scene_length);

}  // namespace ballast::demo
