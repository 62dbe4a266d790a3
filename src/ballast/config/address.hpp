#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ballast/config/model.hpp"
#include "ballast/config/text.hpp"

namespace ballast::config {

/// What `parse_address` takes, or "unix:PATH".
[[nodiscard]] Parsed<Address> parse_listener(std::string_view text);
/// The same, or "https://host[:port]".
[[nodiscard]] Parsed<Address> parse_endpoint(std::string_view text);
/// A name or an IP address, in lower case.
[[nodiscard]] Parsed<std::string> parse_host_name(std::string_view text);

/// Whether an item of `trust` is meant as a name, and not as a network.
[[nodiscard]] bool is_certificate_name(std::string_view text);

/// The usual spelling of `text`, if it is an IPv4 or IPv6 address.
[[nodiscard]] std::optional<std::string> canonical_ip(std::string_view text);

/// An IP address, or a range such as "10.0.0.0/8" or "fd00::/8".
[[nodiscard]] Parsed<Network> parse_network(std::string_view text);

}  // namespace ballast::config
