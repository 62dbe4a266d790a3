#include "ballast/http/http2/server_stream.hpp"

#include <utility>

#include "ballast/http/http2/server_connection.hpp"
#include "ballast/http/request_rules.hpp"

namespace ballast::http::http2 {

ServerStream::ServerStream(net::Loop& loop, ServerConnection& connection, std::int32_t id)
    : Channel{loop, *this}, connection_{connection} {
  set_id(id);
}

bool ServerStream::on_head(HeadPtr& head) {
  if (std::exchange(has_head_, true)) return false;
  request_ = std::move(head);
  return true;
}

const net::Ip& ServerStream::peer() { return connection_.peer(); }

const net::Certificate* ServerStream::certificate() const { return connection_.socket().certificate(); }

void ServerStream::wake() {
  const Instant now = connection_.loop().now();
  // A request that was cancelled in the bytes that brought it costs nothing more.
  if (phase_ == Phase::arriving && session() != nullptr) begin();
  if (phase_ == Phase::serving ? serve(now) : wind_down(now)) return connection_.wake_stream_by(due_);
  connection_.dismiss(*this);
}

Instant ServerStream::check_time(Instant now) {
  if (now < due_) return due_;
  notify();
  return never;
}

void ServerStream::begin() {
  phase_ = Phase::serving;
  const std::optional<Rejection> rejection = request_ ? vet(*request_, rewritten_target_) : head_too_large;
  if (!request_) request_ = make_head();
  if (rejection) return connection_.service().reject(*this, *rejection);

  Head& head = *request_;
  expects_continue_ = head.has_body && same_token(head.value_of(Known::expect), "100-continue");
  // Some HTTP/1 servers insist on a length for these.
  if (!head.has_body && (head.method == "POST" || head.method == "PUT" || head.method == "PATCH"))
    head.length = 0;
  handler_ = connection_.service().serve(*this);
}

bool ServerStream::serve(Instant now) {
  if (handler_) {
    if (const std::optional<Instant> due = handler_->advance(now)) {
      due_ = *due;
      if (unframed() > 0) push();
      return true;
    }
    handler_.reset();
  }
  if (!caller_left()) connection_.note_served();
  if (!replied_) push();
  if (!replied_ && !output_ended()) reset(NGHTTP2_INTERNAL_ERROR);
  phase_ = Phase::sending;
  due_ = after(now, connection_.patience().stalled_reply);
  unframed_at_last_look_ = unframed();
  return wind_down(now);
}

/// The stream is not reset as soon as the reply is whole, because some clients then drop the reply.
bool ServerStream::wind_down(Instant now) {
  if (session() == nullptr) return false;
  while (take().kind == Piece::Kind::data) {
  }
  if (phase_ == Phase::sending && output_ended() && !connection_.socket().congested()) {
    phase_ = Phase::skipping;
    due_ = after(now, connection_.patience().unwanted_input);
  } else if (std::exchange(unframed_at_last_look_, unframed()) != unframed()) {
    due_ = after(now, connection_.patience().stalled_reply);
  }
  if (now < due_) return true;
  reset(phase_ == Phase::skipping ? NGHTTP2_NO_ERROR : NGHTTP2_INTERNAL_ERROR);
  return false;
}

void ServerStream::inform(const Head& interim) {
  if (interim.status == 100 && !std::exchange(expects_continue_, false)) return;
  if (session() == nullptr || connection_.socket().congested()) return;
  FieldList fields;
  fields.add_status(interim.status);
  fields.add(interim.fields);
  nghttp2_submit_headers(connection_.native(), NGHTTP2_FLAG_NONE, id(), nullptr, fields.data(), fields.size(),
                         nullptr);
  push();
}

void ServerStream::respond(const Head& reply, Fields extra) {
  expects_continue_ = false;
  if (session() == nullptr) return;
  FieldList fields;
  fields.add_status(reply.status);
  fields.add(reply.fields);
  fields.add(extra);
  // A reply that ends with its head needs no length of zero, which gRPC would take for metadata.
  if (reply.length && (*reply.length > 0 || request_->method == "HEAD")) fields.add_length(*reply.length);
  nghttp2_submit_response(connection_.native(), id(), fields.data(), fields.size(),
                          begin_output(reply.has_body));
  connection_.tend_soon();
}

void ServerStream::finish(Fields trailers) {
  replied_ = true;
  end(trailers);
}

}  // namespace ballast::http::http2
