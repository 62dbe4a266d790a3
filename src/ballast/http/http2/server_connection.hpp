#pragma once

#include <optional>

#include "ballast/http/connection.hpp"
#include "ballast/http/http2/server_stream.hpp"
#include "ballast/http/http2/session.hpp"
#include "ballast/http/patience.hpp"

namespace ballast::http::http2 {

/// A client's connection, whose requests are served side by side.
class ServerConnection final : public Connection, public Session {
 public:
  ServerConnection(net::Loop& loop, net::Wire wire, Service& service, const Patience& patience, OnEnd on_end);
  ~ServerConnection() override;

  /// Says GOAWAY twice: first to stop new requests, and a round trip later to name the last one taken.
  void close_soon() override;

  // For its streams:
  using Session::loop;
  using Session::tend_soon;
  [[nodiscard]] Service& service() const { return service_; }
  [[nodiscard]] const Patience& patience() const { return patience_; }
  [[nodiscard]] const net::Ip& peer() {
    return peer_ ? *peer_ : peer_.emplace(net::peer_of(socket().descriptor()));
  }
  void wake_stream_by(Instant due) {
    streams_due_ = std::min(streams_due_, due);
    tend_by(due);
  }
  /// A request has been seen through.
  void note_served();
  /// Destroys it.
  void dismiss(ServerStream& stream);

 private:
  enum class Phase : std::uint8_t {
    greeting,  // until the client's settings have come
    open,
    warned,     // by the first GOAWAY
    closing,    // after the second
    sending,    // the rest of the output
    lingering,  // after our end of the connection has closed
  };

  void tend(Instant now) override;
  Channel* on_stream(std::int32_t id) override;
  void on_frame(const nghttp2_frame& frame) override;

  void check_streams(Instant now);
  void keep_time(Instant now);
  /// Returns whether the connection goes on.
  bool take_leave(Instant now);
  void refuse_more(std::uint32_t code);

  Service& service_;
  const Patience& patience_;
  OnEnd on_end_;
  std::optional<net::Ip> peer_;
  Chain<ServerStream, Served> streams_;
  Instant streams_due_ = never;
  Allowance abandoned_;
  std::int32_t last_taken_ = 0;
  Instant last_busy_;
  Instant phase_ends_;
  std::uint64_t sent_at_last_look_ = 0;
  Phase phase_ = Phase::greeting;
};

}  // namespace ballast::http::http2
