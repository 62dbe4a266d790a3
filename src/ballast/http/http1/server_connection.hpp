#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "ballast/http/connection.hpp"
#include "ballast/http/http1/reader.hpp"
#include "ballast/http/http1/writer.hpp"
#include "ballast/http/patience.hpp"
#include "ballast/http/service.hpp"
#include "ballast/net/timer.hpp"

namespace ballast::http::http1 {

/// A client's connection. Its requests are served one at a time, so pipelined replies keep their order.
class ServerConnection final : public ServerStream, public Connection {
 public:
  ServerConnection(net::Loop& loop, net::Wire wire, Service& service, const Patience& patience, OnEnd on_end);

  void close_soon() override;

  void wake() override;

  Head& request() override { return *request_; }
  const net::Ip& peer() override {
    return peer_ ? *peer_ : peer_.emplace(net::peer_of(socket_.descriptor()));
  }
  [[nodiscard]] const net::Certificate* certificate() const override { return socket_.certificate(); }
  Piece read() override;
  [[nodiscard]] bool caller_left() const override {
    return (socket_.peer_closed() && !upgraded_) || socket_.broken();
  }
  [[nodiscard]] bool awaits_continue() const override { return awaits_continue_ && socket_.input().empty(); }

  void inform(const Head& interim) override;
  void respond(const Head& reply, Fields extra) override;
  void write(std::string_view data) override { writer_.body(data); }
  void finish(Fields trailers) override;
  [[nodiscard]] bool congested() const override { return socket_.congested(); }

 private:
  enum class Phase : std::uint8_t {
    awaiting,   // the head of a request
    serving,    // it
    skipping,   // the rest of a body that nobody read
    sending,    // the rest of the reply
    lingering,  // after our end of the connection has closed
    closed,
    switching,  // to HTTP/2
  };

  // Each does the work of one phase, and returns whether the phase has changed.
  bool await_request(Instant now);
  bool serve(Instant now);
  bool skip_body(Instant now);
  bool send_rest(Instant now);
  bool linger(Instant now);

  void begin();
  void reject(const Rejection& rejection);
  bool enter(Phase phase, Instant due);

  net::Loop& loop_;
  Service& service_;
  const Patience& patience_;
  OnEnd on_end_;
  net::Socket socket_;
  net::Timer timer_;
  Reader reader_{socket_};
  Writer writer_{socket_};

  std::optional<net::Ip> peer_;
  HeadPtr request_;
  std::string rewritten_target_;
  std::unique_ptr<Handler> handler_;

  Instant due_;
  std::uint64_t sent_at_last_look_ = 0;
  Phase phase_ = Phase::awaiting;
  bool idle_ = false;  // between requests, with no byte of the next one yet
  bool is_first_ = true;
  bool draining_ = false;  // the next reply to begin is the last, and says so
  bool closing_ = false;
  bool awaits_continue_ = false;
  bool replied_ = false;
  bool upgraded_ = false;  // to WebSocket, on which a caller may close its own side and listen on
  bool reply_ends_with_close_ = false;
};

}  // namespace ballast::http::http1
