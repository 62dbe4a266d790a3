#pragma once

#include <string>
#include <string_view>

#include "ballast/config/model.hpp"
#include "ballast/config/text.hpp"

namespace ballast::config {

/// An IP address, or a range such as "10.0.0.0/8" or "fd00::/8".
[[nodiscard]] Parsed<Network> parse_network(std::string_view text);

}  // namespace ballast::config
