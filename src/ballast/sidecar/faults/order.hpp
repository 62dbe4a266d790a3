#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/config/fault.hpp"

namespace ballast::sidecar::faults {

/// All the faults that are to hold from now on. Sending it again renews their lease.
struct Order {
  /// Tells one drill from another. Without it, an order can only lift the faults, whoever's they are.
  std::string drill{};
  /// Rises with each change, so that an order that arrives late changes nothing.
  std::uint32_t serial = 0;
  Duration lease = config::usual_lease;
  /// It only asks whether the faults could be injected.
  bool dry_run = false;
  std::vector<config::Fault> faults{};
};

/// Reads an order from its JSON.
[[nodiscard]] config::Parsed<Order> read_order(std::string_view body);

}  // namespace ballast::sidecar::faults
