#pragma once

#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "ballast/durable/job.hpp"

namespace ballast::durable {

/// An endpoint of a service. One registration takes the place of another with the same two.
struct Registration {
  std::string service{};
  std::string endpoint{};
  std::string zone{};

  auto operator<=>(const Registration&) const = default;
};

using Registrations = std::set<Registration>;

/// The most that are read of one service.
inline constexpr std::int64_t most_registrations = 4096;

/// Where members register, each under a lease. Unlike those of a `LeaseStore`, these leases exclude nobody,
/// so a new process takes over an endpoint without a gap, and they leave no token behind.
///
/// Every call blocks, and it is for one thread at a time.
class Registry : Pinned {
 public:
  virtual ~Registry() = default;

  /// Registers, or renews. One registry has one registration, so withdraw it before enrolling another.
  [[nodiscard]] virtual Answer<void> enrol(const Registration& registration, Duration ttl) = 0;
  /// Leaves alone a registration that another process has taken over.
  [[nodiscard]] virtual Answer<void> withdraw() = 0;
  /// Those whose leases run.
  [[nodiscard]] virtual Answer<Registrations> list(const std::set<std::string>& services, Instant now) = 0;
};

/// The arguments are as for `open_lease_store`.
[[nodiscard]] Answer<std::unique_ptr<Registry>> open_registry(std::string_view location, Duration patience);

}  // namespace ballast::durable
