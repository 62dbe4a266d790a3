#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ballast/config/model.hpp"
#include "ballast/config/text.hpp"

namespace ballast::config {

/// The usual spelling of `text`, if it is an IPv4 or IPv6 address.
[[nodiscard]] std::optional<std::string> canonical_ip(std::string_view text);

/// An IP address, or a range such as "10.0.0.0/8" or "fd00::/8".
[[nodiscard]] Parsed<Network> parse_network(std::string_view text);

}  // namespace ballast::config
