#pragma once

#include <memory>
#include <string>

#include "ballast/http/http2/channel.hpp"
#include "ballast/http/service.hpp"

namespace ballast::http::http2 {

class ServerConnection;
struct Served;

/// One request on a client's connection. It lasts until its handler has ended and its stream has closed.
class ServerStream final : public http::ServerStream, public Channel, public Link<Served> {
 public:
  ServerStream(net::Loop& loop, ServerConnection& connection, std::int32_t id);

  void wake() override;

  /// Has it woken if its time has come. Returns when to ask again.
  [[nodiscard]] Instant check_time(Instant now);

  Head& request() override { return *request_; }
  const net::Ip& peer() override;
  [[nodiscard]] const net::Certificate* certificate() const override;
  Piece read() override { return take(); }
  [[nodiscard]] bool caller_left() const override { return session() == nullptr && !output_ended(); }
  [[nodiscard]] bool awaits_continue() const override {
    return expects_continue_ && !has_heard_body() && !input_ended();
  }

  void inform(const Head& interim) override;
  void respond(const Head& reply, Fields extra) override;
  void write(std::string_view data) override { put(data); }
  void finish(Fields trailers) override;
  [[nodiscard]] bool congested() const override { return is_stalled(); }
  [[nodiscard]] std::size_t held_back() const override { return unframed(); }

 private:
  enum class Phase : std::uint8_t {
    arriving,
    serving,
    sending,   // the rest of the reply
    skipping,  // the rest of a body that nobody read
  };

  bool on_head(HeadPtr& head) override;

  void begin();
  /// Each returns whether the stream goes on.
  bool serve(Instant now);
  bool wind_down(Instant now);

  ServerConnection& connection_;
  HeadPtr request_;
  std::string rewritten_target_;
  std::unique_ptr<Handler> handler_;
  Instant due_ = never;
  std::size_t unframed_at_last_look_ = 0;
  Phase phase_ = Phase::arriving;
  bool has_head_ = false;
  bool expects_continue_ = false;
  bool replied_ = false;
};

}  // namespace ballast::http::http2
