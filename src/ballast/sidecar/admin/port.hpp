#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "ballast/net/listener.hpp"
#include "ballast/sidecar/admin/guard.hpp"
#include "ballast/sidecar/admin/lobby.hpp"
#include "ballast/sidecar/admin/overview.hpp"

namespace ballast::sidecar::admin {

/// Serves the admin or the probe address. It has a loop apart from the workers', so it answers however busy
/// they are, and no scrape delays a call.
class Port final : http::Service, Pinned {
 public:
  /// Without a guard it is the probe port, which shows only what anyone may see and takes no orders.
  Port(net::Loop& loop, std::vector<net::Descriptor> sockets, const http::Patience& patience,
       const Overview& overview, std::optional<Guard> guard = {});

  void stop_listening() { listeners_.clear(); }

 private:
  std::unique_ptr<http::Handler> serve(http::ServerStream& stream) override;

  net::Loop& loop_;
  const Overview& overview_;
  std::optional<Guard> guard_;
  Lobby lobby_;
  std::deque<net::Listener> listeners_;
};

}  // namespace ballast::sidecar::admin
