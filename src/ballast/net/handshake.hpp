#pragma once

#include <cstdint>
#include <memory>

#include "ballast/net/socket.hpp"
#include "ballast/net/timer.hpp"
#include "ballast/net/tls/context.hpp"

namespace ballast::net {

/// Takes a new connection through the TLS handshake.
class Handshake final : Watcher, Pinned {
 public:
  enum class State : std::uint8_t { under_way, done, failed };

  /// As the server, to which it also reports a failure. `watcher` is woken when the state changes, which is
  /// within `limit`.
  Handshake(Loop& loop, Descriptor connection, std::shared_ptr<const TlsServer> server, Duration limit,
            Watcher& watcher);
  /// As the client, until it is destroyed.
  Handshake(Loop& loop, Wire wire, Watcher& watcher);

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] const Failure& failure() const { return failure_; }

  /// Once it is done.
  [[nodiscard]] Wire take() { return socket_.release(); }

 private:
  void wake() override;
  [[nodiscard]] State advance();
  void fail(Failure failure);

  Loop& loop_;
  Watcher& watcher_;
  std::shared_ptr<const TlsServer> server_;
  Ip client_{};
  Socket socket_;
  Timer timer_;
  Instant due_ = never;
  State state_ = State::under_way;
  Failure failure_;
};

}  // namespace ballast::net
