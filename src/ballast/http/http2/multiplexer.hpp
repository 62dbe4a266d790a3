#pragma once

#include <functional>
#include <list>
#include <memory>
#include <string_view>
#include <vector>

#include "ballast/http/http2/client_connection.hpp"
#include "ballast/net/dial.hpp"

namespace ballast::http::http2 {

/// Puts streams on as few connections to one server as its limit allows. A stream opens only once the server
/// has sent its settings, so one that fails before then was never sent.
class Multiplexer final : net::Watcher, Pinned {
 public:
  /// `host` and `authority` must outlive it. `lifetime` is asked for each connection.
  Multiplexer(net::Loop& loop, net::Host& host, std::string_view authority,
              std::function<Duration()> lifetime);

  [[nodiscard]] ClientStreamPtr open(net::Watcher& watcher, Pool::Reuse reuse);

 private:
  /// A connection until it is greeted. It belongs to no stream, so it outlasts those that give up on it.
  struct Opening {
    Instant began;
    std::unique_ptr<net::Dial> dial;
    std::unique_ptr<ClientConnection> connection{};
  };

  void wake() override;

  /// Returns whether it has ended, for better or worse.
  bool follow(Opening& opening, Instant now);
  void dial_enough(Instant now);
  [[nodiscard]] bool place(ClientStream& stream, Instant now);
  void fail_waiting(ClientStream::State state, const net::Failure& failure);

  net::Loop& loop_;
  net::Host& host_;
  std::string_view authority_;
  std::function<Duration()> lifetime_;
  net::Batch<net::Watcher>::Entry news_;
  net::Timer timer_;
  std::list<Opening> openings_;
  std::vector<std::unique_ptr<ClientConnection>> connections_;  // the oldest first
  Chain<ClientStream, Waiting> waiting_;
  std::size_t expected_capacity_ = 100;  // the least that the standard recommends
};

}  // namespace ballast::http::http2
