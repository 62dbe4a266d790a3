#include "ballast/http/server.hpp"

#include "ballast/http/http1/server_connection.hpp"

namespace ballast::http {

Server::Server(net::Loop& loop, const Patience& patience) : loop_{loop}, patience_{patience} {}

Server::~Server() = default;

void Server::adopt(net::Descriptor connection, Service& service) {
  const auto place = connections_.emplace(connections_.end());
  *place = std::make_unique<http1::ServerConnection>(loop_, std::move(connection), service, patience_,
                                                     [this, place] {
                                                       connections_.erase(place);
                                                       if (on_empty_ && connections_.empty())
                                                         std::exchange(on_empty_, {})();
                                                     });
  if (on_empty_) (*place)->close_soon();
}

void Server::drain(std::function<void()> on_empty) {
  on_empty_ = std::move(on_empty);
  for (const auto& connection : connections_) connection->close_soon();
  if (connections_.empty()) std::exchange(on_empty_, {})();
}

}  // namespace ballast::http
