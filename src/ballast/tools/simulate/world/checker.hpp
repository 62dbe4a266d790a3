#pragma once

#include <cstdint>
#include <optional>

#include "ballast/tools/simulate/world/agenda.hpp"
#include "ballast/tools/simulate/world/replica.hpp"

namespace ballast::tools::simulate {

struct World;

/// One sidecar's `health_check` of one endpoint. A check sees a replica's state, but not its load or errors.
class Checker final : Timer {
 public:
  Checker(World& world, Replica& owner, const Link& link, std::uint32_t endpoint);

 private:
  void ring() override;

  World& world_;
  Replica& owner_;
  const Link& link_;
  const std::uint32_t endpoint_;
  /// While a check waits for its timeout, when the next is due.
  std::optional<Instant> next_check_;
};

}  // namespace ballast::tools::simulate
