#include "ballast/http/http2/server_connection.hpp"

#include <algorithm>
#include <utility>

namespace ballast::http::http2 {
namespace {

// A request that is cancelled frees its stream at once, but not the work that it has set off.
constexpr double most_abandoned = 768;
constexpr double abandoned_per_second = 30;

}  // namespace

ServerConnection::ServerConnection(net::Loop& loop, net::Wire wire, Service& service,
                                   const Patience& patience, OnEnd on_end)
    : Session{loop, std::move(wire), Side::server, patience.most_streams},
      service_{service},
      patience_{patience},
      on_end_{std::move(on_end)},
      abandoned_{most_abandoned, abandoned_per_second, loop.now()},
      last_busy_{loop.now()},
      phase_ends_{after(loop.now(), patience.head)} {}

ServerConnection::~ServerConnection() { streams_.clear_and_dispose(std::default_delete<ServerStream>{}); }

void ServerConnection::close_soon() {
  if (phase_ >= Phase::warned) return;
  phase_ = Phase::warned;
  phase_ends_ = after(loop().now(), patience_.round_trip);
  nghttp2_submit_shutdown_notice(native());
  send();  // or the ping would overtake it
  nghttp2_submit_ping(native(), NGHTTP2_FLAG_NONE, nullptr);
  tend_soon();
}

void ServerConnection::refuse_more(std::uint32_t code) {
  phase_ = Phase::closing;
  nghttp2_submit_goaway(native(), NGHTTP2_FLAG_NONE, last_taken_, code, nullptr, 0);
  tend_soon();
}

void ServerConnection::on_frame(const nghttp2_frame& frame) {
  if (phase_ == Phase::greeting && frame.hd.type == NGHTTP2_SETTINGS) phase_ = Phase::open;
  const bool is_answer = frame.hd.type == NGHTTP2_PING && (frame.hd.flags & NGHTTP2_FLAG_ACK) != 0;
  if (phase_ == Phase::warned && is_answer) refuse_more(NGHTTP2_NO_ERROR);
}

Channel* ServerConnection::on_stream(std::int32_t id) {
  if (phase_ < Phase::closing && !abandoned_.spend(loop().now())) refuse_more(NGHTTP2_ENHANCE_YOUR_CALM);
  if (phase_ >= Phase::closing) return nullptr;  // the GOAWAY closes it
  last_taken_ = id;
  streams_.push_back(*new ServerStream{loop(), *this, id});
  Channel& channel = streams_.back();
  attach(channel);
  nghttp2_session_set_stream_user_data(native(), id, &channel);
  return &channel;
}

/// It pays for itself, and for one that is abandoned.
void ServerConnection::note_served() { abandoned_.earn(2); }

void ServerConnection::dismiss(ServerStream& stream) {
  delete &stream;
  last_busy_ = loop().now();
  tend_soon();
}

void ServerConnection::tend(Instant now) {
  if (now >= streams_due_) check_streams(now);
  tend_by(streams_due_);
  if (!is_over()) keep_time(now);
  if (is_over() && streams_.empty() && !take_leave(now)) std::exchange(on_end_, {})({});
}

void ServerConnection::check_streams(Instant now) {
  streams_due_ = never;
  for (ServerStream& stream : streams_) streams_due_ = std::min(streams_due_, stream.check_time(now));
}

void ServerConnection::keep_time(Instant now) {
  const auto has_come = [&](Instant due) {
    if (now < due) tend_by(due);
    return now >= due;
  };
  // No other frame can pass a head that has come in part.
  if (has_come(after(head_began(), patience_.head))) return terminate(NGHTTP2_ENHANCE_YOUR_CALM);
  if (phase_ == Phase::greeting && has_come(phase_ends_)) return terminate(NGHTTP2_SETTINGS_TIMEOUT);
  if (phase_ == Phase::open && streams_.empty() && has_come(after(last_busy_, patience_.keep_alive)))
    close_soon();
  if (phase_ == Phase::warned && has_come(phase_ends_)) refuse_more(NGHTTP2_NO_ERROR);
  // A client that does not read keeps the GOAWAY from leaving.
  if (phase_ == Phase::closing && streams_.empty() && socket().congested() &&
      has_come(after(last_busy_, patience_.stalled_reply)))
    terminate(NGHTTP2_NO_ERROR);
}

bool ServerConnection::take_leave(Instant now) {
  if (phase_ < Phase::sending) {
    phase_ = Phase::sending;
    phase_ends_ = after(now, patience_.stalled_reply);
    socket().flush();
  }
  if (phase_ == Phase::sending && !socket().congested()) {
    // Closing on a window update that is still to come would reset the connection, and could destroy the end
    // of a reply.
    socket().end_output();
    phase_ = Phase::lingering;
    phase_ends_ = std::max(after(now, patience_.last_request), after(last_busy_, patience_.unwanted_input));
  } else if (phase_ == Phase::sending &&
             std::exchange(sent_at_last_look_, socket().bytes_sent()) != socket().bytes_sent()) {
    phase_ends_ = after(now, patience_.stalled_reply);
  }
  tend_by(phase_ends_);
  return now < phase_ends_ && !socket().input_ended();
}

}  // namespace ballast::http::http2
