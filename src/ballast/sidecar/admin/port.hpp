#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "ballast/http/server.hpp"
#include "ballast/net/listener.hpp"
#include "ballast/sidecar/admin/overview.hpp"

namespace ballast::sidecar::admin {

/// Who can reach a port, and so what it may show.
enum class Audience : std::uint8_t { operators, anyone };

/// Serves the admin or the probe address. It has a loop apart from the workers', so it answers however busy
/// they are, and no scrape delays a call.
class Port final : http::Service, Pinned {
 public:
  Port(net::Loop& loop, std::vector<net::Descriptor> sockets, const http::Patience& patience,
       const Overview& overview, Audience audience);

 private:
  std::unique_ptr<http::Handler> serve(http::ServerStream& stream) override;

  net::Loop& loop_;
  const Overview& overview_;
  Audience audience_;
  http::Server server_;
  std::deque<net::Listener> listeners_;
};

}  // namespace ballast::sidecar::admin
