#include "ballast/http/http2/client_connection.hpp"

#include <algorithm>
#include <utility>

namespace ballast::http::http2 {
namespace {

/// Whatever the server allows, so that one connection's end is not the end of too much.
constexpr std::uint32_t most_streams = 256;

// Of silence after a request:
constexpr Duration ping_after = std::chrono::seconds{1};
constexpr Duration avoid_after = std::chrono::seconds{2};
constexpr Duration give_up_after = std::chrono::seconds{20};

/// gRPC's servers hang up on more than this between two frames of their replies.
constexpr unsigned most_pings = 2;

}  // namespace

ClientConnection::ClientConnection(net::Loop& loop, net::Wire wire, std::string_view authority,
                                   Duration lifetime, net::Batch<net::Watcher>::Entry& owner)
    : Session{loop, std::move(wire), Side::client},
      authority_{authority},
      owner_{owner},
      lifetime_{lifetime},
      idle_since_{loop.now()} {}

bool ClientConnection::is_usable(Instant now) {
  return !is_over() && now < retires_ && !(pinged_ && silence(now) >= avoid_after) &&
         !socket().peer_closed() && !socket().broken() &&
         nghttp2_session_check_request_allowed(native()) != 0;
}

bool ClientConnection::carry(ClientStream& stream, Instant now) {
  if (!has_room(now)) return false;
  // Requests that want a new connection share one, or a hundred retries would open a hundred.
  if (stream.reuse() == Pool::Reuse::none && between(greeted_, stream.asked()) > Pool::recently) return false;
  if (stream.reuse() == Pool::Reuse::recent && between(idle_since_, now) > Pool::recently) {
    retires_ = now;  // a new one takes its place
    tend_soon();
    return false;
  }
  idle_since_ = never;
  attach(stream);
  stream.open_on(*this);
  return true;
}

void ClientConnection::on_frame(const nghttp2_frame& frame) {
  if (frame.hd.type == NGHTTP2_HEADERS || frame.hd.type == NGHTTP2_DATA) {
    has_answered_ = true;
    pings_ = 0;
  } else if (frame.hd.type == NGHTTP2_SETTINGS) {
    capacity_ = std::min(
        most_streams, nghttp2_session_get_remote_settings(native(), NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS));
    if (is_greeted()) return;
    greeted_ = idle_since_ = loop().now();
    retires_ = after(greeted_, lifetime_);
  }
}

Duration ClientConnection::silence(Instant now) const {
  return bytes_heard() == heard_when_asked_ ? between(asked_, now) : Duration::zero();
}

void ClientConnection::expect_answer() {
  if (asked_ != never && bytes_heard() == heard_when_asked_) return;
  asked_ = loop().now();
  heard_when_asked_ = bytes_heard();
  pinged_ = false;
  tend_by(after(asked_, ping_after));
}

void ClientConnection::tend(Instant now) {
  if (!is_over() && is_greeted()) {
    if (bytes_heard() == heard_when_asked_) probe(now);
    if (open_streams() == 0) close_if_idle(now);
  }
  if (is_over()) socket().flush();
  owner_.join();
}

void ClientConnection::probe(Instant now) {
  const Duration silent = silence(now);
  if (pinged_ && silent >= give_up_after) return terminate(NGHTTP2_NO_ERROR);
  if (silent >= ping_after && !pinged_) {
    if (pings_ == most_pings) {
      retires_ = std::min(retires_, now);  // there is no way to tell, so its streams go on and no others come
      return;
    }
    ++pings_;
    pinged_ = true;
    nghttp2_submit_ping(native(), NGHTTP2_FLAG_NONE, nullptr);
    send();
  }
  const Duration next = silent < avoid_after ? avoid_after : give_up_after;
  tend_by(after(asked_, pinged_ ? next : ping_after));
}

void ClientConnection::close_if_idle(Instant now) {
  idle_since_ = std::min(idle_since_, now);
  const Instant limit = after(idle_since_, Pool::longest_idle);
  // The end of a request that was answered early may still be waiting to leave.
  if (now >= limit || (!is_usable(now) && !socket().congested())) return terminate(NGHTTP2_NO_ERROR);
  tend_by(now < retires_ ? std::min(limit, retires_) : limit);
}

}  // namespace ballast::http::http2
