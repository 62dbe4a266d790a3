#pragma once

#include <vector>

#include "ballast/http/http2/channel.hpp"
#include "ballast/http/pool.hpp"

namespace ballast::http::http2 {

class ClientConnection;
struct Waiting;

/// One request to a server. It is connecting until a connection carries it.
class ClientStream final : public http::ClientStream, public Channel, public Link<Waiting> {
 public:
  ClientStream(net::Loop& loop, net::Watcher& watcher, Pool::Reuse reuse)
      : Channel{loop, watcher}, asked_{loop.now()}, reuse_{reuse} {}

  [[nodiscard]] Instant asked() const { return asked_; }
  [[nodiscard]] Pool::Reuse reuse() const { return reuse_; }

  void open_on(ClientConnection& connection);
  /// Ends its wait for a connection, and tells its watcher.
  void stop_waiting();
  void fail(State state, const net::Failure& failure) {
    state_ = state;
    failure_ = failure;
  }

  [[nodiscard]] State state() const override { return state_; }
  [[nodiscard]] const net::Failure& failure() const override { return failure_; }
  void send(const Head& request, Fields extra) override;
  void write(std::string_view data) override { put(data); }
  void finish(Fields trailers) override { end(trailers); }
  /// The connection outlives the stream, so nothing is lost by waiting for the batch.
  void flush() override { push(); }
  void flush_soon() override { push(); }
  [[nodiscard]] bool congested() const override { return is_stalled(); }
  [[nodiscard]] bool has_sent() const override;
  [[nodiscard]] bool stopped_listening() const override { return session() == nullptr; }

  HeadPtr receive() override;
  Piece read() override { return take(); }

 private:
  bool on_head(HeadPtr& head) override;
  void on_close(std::optional<std::uint32_t> code) override;
  void release() override { delete this; }

  ClientConnection* connection_ = nullptr;  // valid while there is a session
  Instant asked_;
  std::uint64_t sent_before_ = 0;
  std::vector<HeadPtr> interims_;
  HeadPtr reply_;
  net::Failure failure_;
  Pool::Reuse reuse_;
  State state_ = State::connecting;
  bool is_reused_ = false;
  bool asks_for_head_ = false;
  bool heard_ = false;
  bool answered_ = false;
  bool had_sent_ = false;  // when it closed
};

}  // namespace ballast::http::http2
