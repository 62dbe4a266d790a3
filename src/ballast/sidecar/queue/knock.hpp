#pragma once

#include <optional>
#include <vector>

#include "ballast/sidecar/proxy/proxy.hpp"

namespace ballast::sidecar {

/// Finds out whether a dependency accepts connections, and sends nothing. An entry counts as perhaps executed
/// from when it is taken, so a crash would strand any that was taken only to find the door shut.
class Knock : Pinned {
 public:
  /// It tries a few endpoints, starting from one at random.
  Knock(Proxy& proxy, net::Watcher& watcher, Instant now);

  /// Nothing while it is not known.
  [[nodiscard]] std::optional<bool> is_answered(Instant now) const;
  [[nodiscard]] Instant deadline() const { return deadline_; }

 private:
  Instant deadline_;
  std::vector<http::ClientStreamPtr> streams_;
};

}  // namespace ballast::sidecar
