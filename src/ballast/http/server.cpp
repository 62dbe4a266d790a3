#include "ballast/http/server.hpp"

#include <utility>

#include "ballast/http/http1/server_connection.hpp"
#include "ballast/http/http2/protocol.hpp"
#include "ballast/http/http2/server_connection.hpp"
#include "ballast/net/handshake.hpp"

namespace ballast::http {
namespace {

/// A connection until its TLS handshake has ended.
class Greeting final : public Connection, net::Watcher {
 public:
  Greeting(net::Loop& loop, net::Descriptor descriptor, std::shared_ptr<const net::TlsServer> tls,
           Duration limit, OnEnd on_end)
      : on_end_{std::move(on_end)}, handshake_{loop, std::move(descriptor), std::move(tls), limit, *this} {}

  /// A request is on its way, and the codec that reads it is told in turn.
  void close_soon() override {}

 private:
  void wake() override {
    const bool done = handshake_.state() == net::Handshake::State::done;
    std::exchange(on_end_, {})(done ? std::optional{handshake_.take()} : std::nullopt);
  }

  OnEnd on_end_;
  net::Handshake handshake_;
};

}  // namespace

void Server::adopt(net::Descriptor connection, Service& service, std::shared_ptr<const net::TlsServer> tls) {
  Clientele& clientele =
      clienteles_.try_emplace(&service, Clientele{.server = *this, .service = service}).first->second;
  const Seat seat{.clientele = &clientele,
                  .place = clientele.connections.emplace(clientele.connections.end())};
  if (!tls) return start_codec(seat, {.descriptor = std::move(connection)});
  occupy(seat, std::make_unique<Greeting>(loop_, std::move(connection), std::move(tls), patience_.head,
                                          on_end_of(seat)));
}

void Server::start_codec(Seat seat, net::Wire wire) {
  const auto start = [&]<class Codec>() {
    occupy(seat, std::make_unique<Codec>(loop_, std::move(wire), seat.clientele->service, patience_,
                                         on_end_of(seat)));
  };
  if (wire.protocol() == http2::alpn_name || wire.unread.starts_with(http2::start_of_preface)) {
    start.operator()<http2::ServerConnection>();
  } else {
    start.operator()<http1::ServerConnection>();
  }
}

Connection::OnEnd Server::on_end_of(Seat seat) {
  return [seat](std::optional<net::Wire> wire) {
    Server& server = seat.clientele->server;
    return wire ? server.start_codec(seat, std::move(*wire)) : server.vacate(seat);
  };
}

void Server::occupy(Seat seat, std::unique_ptr<Connection> connection) {
  *seat.place = std::move(connection);
  if (on_empty_ || !seat.clientele->on_empty.empty()) (*seat.place)->close_soon();
}

void Server::vacate(Seat seat) {
  Clientele& clientele = *seat.clientele;
  clientele.connections.erase(seat.place);
  if (!clientele.connections.empty()) return;
  auto waiting = std::move(clientele.on_empty);
  clienteles_.erase(&clientele.service);
  if (on_empty_ && clienteles_.empty()) waiting.push_back(std::exchange(on_empty_, {}));
  for (const auto& on_empty : waiting) on_empty();
}

std::size_t Server::connections() const {
  std::size_t count = 0;
  for (const auto& [service, clientele] : clienteles_) count += clientele.connections.size();
  return count;
}

void Server::drain(std::function<void()> on_empty) {
  if (clienteles_.empty()) return on_empty();
  on_empty_ = std::move(on_empty);
  for (const auto& [service, clientele] : clienteles_) {
    for (const auto& connection : clientele.connections) connection->close_soon();
  }
}

void Server::drain(Service& service, std::function<void()> on_empty) {
  const auto found = clienteles_.find(&service);
  if (found == clienteles_.end()) return on_empty();
  found->second.on_empty.push_back(std::move(on_empty));
  for (const auto& connection : found->second.connections) connection->close_soon();
}

}  // namespace ballast::http
