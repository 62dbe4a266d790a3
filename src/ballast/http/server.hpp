#pragma once

#include <functional>
#include <list>
#include <memory>

#include "ballast/http/patience.hpp"
#include "ballast/http/service.hpp"
#include "ballast/net/descriptor.hpp"
#include "ballast/net/loop.hpp"

namespace ballast::http {

namespace http1 {
class ServerConnection;
}

/// Owns the clients' connections on one loop. Destroying it cuts them off.
class Server : Pinned {
 public:
  explicit Server(net::Loop& loop, const Patience& patience = {});
  ~Server();

  /// `service` must outlive the server.
  void adopt(net::Descriptor connection, Service& service);

  [[nodiscard]] std::size_t connections() const { return connections_.size(); }

  /// Closes each connection after its current request, and calls `on_empty` when none is left.
  void drain(std::function<void()> on_empty);

 private:
  net::Loop& loop_;
  Patience patience_;
  std::list<std::unique_ptr<http1::ServerConnection>> connections_;
  std::function<void()> on_empty_;
};

}  // namespace ballast::http
