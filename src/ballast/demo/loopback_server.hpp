#pragma once

#include "ballast/demo/loopback.hpp"
#include "ballast/http/server.hpp"
#include "ballast/net/address.hpp"
#include "ballast/net/listener.hpp"

namespace ballast::demo {

/// Serves HTTP on a loopback port, by default a free one.
class LoopbackServer : Pinned {
 public:
  LoopbackServer(net::Loop& loop, http::Service& service, std::uint16_t port = 0)
      : LoopbackServer{loop, service, std::move(net::listen_on(loopback, port).front())} {}

  [[nodiscard]] std::uint16_t port() const { return port_; }

 private:
  LoopbackServer(net::Loop& loop, http::Service& service, net::Descriptor socket)
      : port_{net::Address::of(socket).port()},
        server_{loop},
        listener_{loop, std::move(socket), [this, &service](net::Descriptor connection) {
                    server_.adopt(std::move(connection), service);
                  }} {}

  std::uint16_t port_;
  http::Server server_;
  net::Listener listener_;
};

}  // namespace ballast::demo
