#pragma once

#include <cstdint>
#include <memory>

#include "ballast/http/http2/allowance.hpp"
#include "ballast/http/http2/channel.hpp"
#include "ballast/http/http2/gathering.hpp"
#include "ballast/http/http2/heads.hpp"
#include "ballast/net/socket.hpp"
#include "ballast/net/timer.hpp"

namespace ballast::http::http2 {

/// An nghttp2 session on a socket: what a connection is on either side.
///
/// Input is handled in three steps of one turn of the loop. All of it is parsed, which only leaves notes on
/// the streams. Then each stream that got one is woken. Then the session is tended, and lets the input go.
/// So no handler ever runs inside nghttp2.
class Session : net::Watcher, Pinned {
 public:
  enum class Side : bool { client, server };

  static const nghttp2_data_provider body_source;

  [[nodiscard]] nghttp2_session* native() { return native_.get(); }
  [[nodiscard]] net::Socket& socket() { return socket_; }

  /// Frames what is ready, which leaves before the loop next waits.
  void send();
  /// Gives the peer back the window of bytes that have been taken.
  void grant(Channel& channel, std::size_t size);
  void reset(Channel& channel, std::uint32_t code);

 protected:
  /// `most_streams` is how many the peer may open.
  Session(net::Loop& loop, net::Wire wire, Side side, std::uint32_t most_streams = 0);
  ~Session();

  /// Runs after anything has happened, and at the time that `tend_by` names. It may destroy the session.
  virtual void tend(Instant now) = 0;
  // These two come from inside nghttp2.
  /// A head has come for a stream without a channel. Returns one for it, or null.
  virtual Channel* on_stream(std::int32_t /*id*/) { return nullptr; }
  virtual void on_frame(const nghttp2_frame& frame) = 0;

  void tend_soon() { tending_.join(); }
  void tend_by(Instant due) {
    if (due < due_) timer_.set(due_ = due);
  }

  void attach(Channel& channel);
  /// Says GOAWAY, and breaks off every stream.
  void terminate(std::uint32_t code);

  [[nodiscard]] net::Loop& loop() const { return loop_; }
  /// Nothing more will be parsed or framed.
  [[nodiscard]] bool is_over() const { return over_; }
  [[nodiscard]] std::size_t open_streams() const { return open_streams_; }
  [[nodiscard]] std::uint64_t bytes_heard() const { return bytes_heard_; }
  /// When the head that is still arriving began, or `never`.
  [[nodiscard]] Instant head_began() const { return head_began_; }

 private:
  struct Callbacks;
  struct Delete {
    void operator()(nghttp2_session* session) const { nghttp2_session_del(session); }
  };

  [[nodiscard]] nghttp2_session* make_native(Side side);

  void wake() override;
  void settle();
  void keep_borrowed();
  void break_off();
  void submit_reset(const Channel& channel, std::uint32_t code);
  void detach(Channel& channel);
  void close(Channel& channel, std::optional<std::uint32_t> code);

  [[nodiscard]] Channel* channel_of(std::int32_t id);
  [[nodiscard]] bool may_begin(const nghttp2_frame_hd& header);
  void take_frame(const nghttp2_frame& frame);
  /// Returns the channel that it was for, if that is still open.
  [[nodiscard]] Channel* take_head(const nghttp2_headers& frame, bool ends);
  void take_data(std::int32_t id, std::string_view data);
  [[nodiscard]] int send_data(const nghttp2_frame& frame, std::string_view header);

  net::Loop& loop_;
  net::Socket socket_;
  net::Callback settler_{[this] { settle(); }};
  net::Callback alarm_{[this] { tend_soon(); }};
  net::Batch<net::Watcher>::Entry tending_;
  net::Timer timer_;
  Instant due_ = never;
  std::unique_ptr<nghttp2_session, Delete> native_;

  Chain<Channel, Carried> channels_;
  Chain<Channel, Borrowing> borrowers_;
  std::size_t open_streams_ = 0;
  std::size_t wide_streams_ = 0;
  std::uint32_t first_window_;

  Gathering gathering_;  // empty outside `send`
  HeadReader head_;
  Instant head_began_ = never;
  std::int32_t head_stream_ = 0;
  std::size_t continuations_ = 0;
  Allowance idle_frames_;
  std::size_t parsed_ = 0;  // of the socket's input
  std::uint64_t bytes_heard_ = 0;
  bool over_ = false;
};

}  // namespace ballast::http::http2
