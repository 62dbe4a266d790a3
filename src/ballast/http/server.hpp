#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <vector>

#include "ballast/http/connection.hpp"
#include "ballast/http/patience.hpp"
#include "ballast/http/service.hpp"
#include "ballast/net/loop.hpp"
#include "ballast/net/tls/context.hpp"

namespace ballast::http {

/// Owns the clients' connections on one loop. Destroying it cuts them off.
class Server : Pinned {
 public:
  explicit Server(net::Loop& loop, const Patience& patience = {}) : loop_{loop}, patience_{patience} {}

  /// `service` must outlive its connections.
  void adopt(net::Descriptor connection, Service& service, std::shared_ptr<const net::TlsServer> tls = {});

  [[nodiscard]] std::size_t connections() const;

  /// Closes each connection after its current requests, and calls `on_empty` when none is left.
  void drain(std::function<void()> on_empty);
  /// The same for one service's connections. `on_empty` may destroy the service.
  void drain(Service& service, std::function<void()> on_empty);

 private:
  /// One service's connections. It lasts while there are any.
  struct Clientele {
    using Connections = std::list<std::unique_ptr<Connection>>;

    Server& server;
    Service& service;
    Connections connections{};
    std::vector<std::function<void()>> on_empty{};
  };

  /// Where one connection is kept. It is small enough for a `std::function` to hold without allocating.
  struct Seat {
    Clientele* clientele;
    Clientele::Connections::iterator place;
  };

  void start_codec(Seat seat, net::Wire wire);
  void occupy(Seat seat, std::unique_ptr<Connection> connection);
  void vacate(Seat seat);
  [[nodiscard]] static Connection::OnEnd on_end_of(Seat seat);

  net::Loop& loop_;
  Patience patience_;
  std::map<const Service*, Clientele> clienteles_;
  std::function<void()> on_empty_;
};

}  // namespace ballast::http
