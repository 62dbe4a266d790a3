#pragma once

#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "ballast/sidecar/dependency.hpp"
#include "ballast/sidecar/members/keyring.hpp"
#include "ballast/sidecar/members/services.hpp"
#include "ballast/sidecar/setup/names.hpp"
#include "ballast/sidecar/setup/tls.hpp"

namespace ballast::sidecar {

/// Where callers connect.
struct Door {
  config::Address address{};
  /// The name of its dependency, or "gateway".
  std::string purpose{};
  /// An index into the dependencies. The gateway has none.
  std::optional<std::size_t> dependency{};
  /// Requests for the service come in here, and not the service's own calls.
  bool faces_callers = false;
  /// Null if it is in clear.
  std::shared_ptr<const net::TlsServer> tls{};

  /// Whether every connection that came in by `earlier` would be let in here too.
  [[nodiscard]] bool admits_as(const Door& earlier) const {
    return tls && earlier.tls ? tls->admits_as(*earlier.tls) : !tls;
  }
};

/// By their addresses as text.
using Doors = std::map<std::string, Door, std::less<>>;

/// A file that is ready to serve. Making one is all that can fail, and changes nothing.
struct Plan {
  explicit Plan(config::File loaded);

  config::File file;
  Keyring keyring;
  Doors doors;
  /// For the https:// endpoints of each dependency, in their order.
  std::vector<std::shared_ptr<net::TlsClient>> endpoint_tls;
};

/// The certificates and keys that the file names.
[[nodiscard]] std::vector<std::string> watched_files(const config::File& file);

/// What is served between two changes of the file, of a name's addresses or of a service's members. A request
/// stays with the generation that it arrived in.
struct Generation {
  /// A dependency that has not changed is that of `earlier`, and one that has goes on from it.
  Generation(std::shared_ptr<const Plan> its_plan, const Names& names, const Services& services,
             const Commons& commons, const Generation* earlier, Instant now);

  [[nodiscard]] const config::File& file() const { return plan->file; }
  [[nodiscard]] auto each_dependency() const {
    return dependencies | std::views::transform([](const auto& one) -> Dependency& { return *one; });
  }

  const std::shared_ptr<const Plan> plan;
  /// `inbound` first, if there is one.
  std::vector<std::shared_ptr<Dependency>> dependencies;
  std::map<std::string, std::size_t, std::less<>> index_by_name;
};

}  // namespace ballast::sidecar
