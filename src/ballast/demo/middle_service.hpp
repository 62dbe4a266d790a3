#pragma once

#include "ballast/demo/client.hpp"
#include "ballast/demo/loopback_server.hpp"

namespace ballast::demo {

/// A service that answers each request with the status of one call of its own. It forwards `baggage`, as
/// OpenTelemetry does, and knows nothing of Ballast.
class MiddleService final : http::Service, Pinned {
 public:
  /// `next` must outlive it.
  MiddleService(net::Loop& loop, Client& next) : next_{next}, server_{loop, *this} {}

  [[nodiscard]] std::uint16_t port() const { return server_.port(); }

 private:
  std::unique_ptr<http::Handler> serve(http::ServerStream& stream) override;

  Client& next_;
  LoopbackServer server_;
};

}  // namespace ballast::demo
