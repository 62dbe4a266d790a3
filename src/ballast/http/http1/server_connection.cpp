#include "ballast/http/http1/server_connection.hpp"

#include <utility>

#include "ballast/http/http2/protocol.hpp"
#include "ballast/http/request_rules.hpp"

namespace ballast::http::http1 {
namespace {

Rejection rejection_for(Parser::Verdict verdict) {
  switch (verdict) {
    case Parser::Verdict::too_large: return head_too_large;
    case Parser::Verdict::unknown_coding:
      return {.status = 501, .why = "The only transfer coding that is understood is chunked."};
    default: return {.why = "The request is not valid HTTP/1.1, or the length of its body is ambiguous."};
  }
}

}  // namespace

ServerConnection::ServerConnection(net::Loop& loop, net::Wire wire, Service& service,
                                   const Patience& patience, OnEnd on_end)
    : loop_{loop},
      service_{service},
      patience_{patience},
      on_end_{std::move(on_end)},
      socket_{loop, std::move(wire), *this},
      timer_{loop, *this},
      due_{after(loop.now(), patience.head)} {
  timer_.set(due_);
}

void ServerConnection::close_soon() {
  draining_ = true;
  if (phase_ != Phase::awaiting || !socket_.input().empty()) return;
  // A request may be on its way, and closing on it would leave its caller in doubt.
  due_ = std::min(due_, after(loop_.now(), patience_.last_request));
  timer_.set(due_);
}

void ServerConnection::wake() {
  const Instant now = loop_.now();
  for (bool changed = true; changed;) {
    switch (phase_) {
      case Phase::awaiting: changed = await_request(now); break;
      case Phase::serving: changed = serve(now); break;
      case Phase::skipping: changed = skip_body(now); break;
      case Phase::sending: changed = send_rest(now); break;
      case Phase::lingering: changed = linger(now); break;
      case Phase::closed: socket_.flush(); return std::exchange(on_end_, {})({});
      case Phase::switching: return std::exchange(on_end_, {})(socket_.release());
    }
  }
  timer_.set(due_);
}

bool ServerConnection::enter(Phase phase, Instant due) {
  phase_ = phase;
  due_ = due;
  return true;
}

bool ServerConnection::await_request(Instant now) {
  if (socket_.congested()) return enter(Phase::sending, after(now, patience_.stalled_reply));
  while (socket_.input().starts_with("\r\n")) socket_.consume(2);  // some clients send one after a body
  if (socket_.input().empty()) return (socket_.input_ended() || now >= due_) && enter(Phase::closed, never);

  if (std::exchange(idle_, false)) due_ = after(now, patience_.head);
  request_ = make_head();
  replied_ = reply_ends_with_close_ = awaits_continue_ = false;
  const auto verdict = socket_.input() == "\r" ? Parser::Verdict::incomplete
                                               : reader_.read_head(Parser::Expect::request, *request_);
  if (verdict == Parser::Verdict::fine) {
    begin();
  } else if (is_first_ && socket_.input().starts_with(http2::start_of_preface)) {
    return enter(Phase::switching, never);
  } else if (verdict != Parser::Verdict::incomplete || socket_.input_ended()) {
    reject(rejection_for(verdict));
  } else if (now >= due_) {
    reject({.status = 408, .why = "The head of the request did not arrive in time."});
  } else {
    request_.reset();
    return false;
  }
  return enter(Phase::serving, never);
}

void ServerConnection::begin() {
  is_first_ = false;
  socket_.stay();
  if (const auto rejection = vet(*request_, rewritten_target_)) return reject(*rejection);
  closing_ |= !reader_.keep_alive();
  if (const Field* expect = request_->find(Known::expect)) {
    awaits_continue_ =
        request_->has_body && !request_->is_http10 && same_token(expect->value, "100-continue");
    if (request_->is_http10) request_->remove(Known::expect);
  }
  handler_ = service_.serve(*this);
}

void ServerConnection::reject(const Rejection& rejection) {
  closing_ = true;
  service_.reject(*this, rejection);
}

bool ServerConnection::serve(Instant now) {
  if (handler_) {
    if (const std::optional<Instant> due = handler_->advance(now)) {
      due_ = *due;
      socket_.flush_soon();
      return false;
    }
    handler_.reset();  // before the reply leaves, so that its permit is free for the caller's next request
  }
  socket_.flush_soon();
  request_.reset();
  if (!replied_ && reply_ends_with_close_) return enter(Phase::closed, never);
  closing_ |= !replied_;
  return enter(Phase::skipping, after(now, patience_.unwanted_input));
}

bool ServerConnection::skip_body(Instant now) {
  while (!closing_ && !reader_.is_done()) {
    const Piece::Kind kind = reader_.read_body().kind;
    if (kind == Piece::Kind::pending && now < due_) return false;
    closing_ = kind == Piece::Kind::pending || kind == Piece::Kind::broken;
  }
  reader_.release();
  return enter(Phase::sending, after(now, patience_.stalled_reply));
}

bool ServerConnection::send_rest(Instant now) {
  if (closing_) socket_.flush();
  if (socket_.congested()) {
    // A client that sends all before it reads would otherwise wait for us while we wait for it.
    if (closing_) socket_.consume(socket_.input().size());
    if (std::exchange(sent_at_last_look_, socket_.bytes_sent()) != socket_.bytes_sent()) {
      due_ = after(now, patience_.stalled_reply);
    }
    if (now < due_) return false;
    socket_.reset_on_close(true);
    return enter(Phase::closed, never);
  }
  if (closing_) {
    if (reply_ends_with_close_) socket_.reset_on_close(false);
    socket_.end_output();
    return enter(Phase::lingering, after(now, patience_.unwanted_input));
  }
  idle_ = true;
  return enter(socket_.broken() ? Phase::closed : Phase::awaiting,
               after(now, draining_ ? patience_.last_request : patience_.keep_alive));
}

/// Closing with unread input resets the connection, which can destroy the reply before the client reads it.
bool ServerConnection::linger(Instant now) {
  socket_.consume(socket_.input().size());
  return (socket_.input_ended() || now >= due_) && enter(Phase::closed, never);
}

Piece ServerConnection::read() {
  awaits_continue_ = awaits_continue();
  const Piece piece = reader_.read_body();
  closing_ |= piece.kind == Piece::Kind::broken;
  return piece;
}

void ServerConnection::inform(const Head& interim) {
  if (interim.status == 100 && !std::exchange(awaits_continue_, false)) return;
  if (!request_->is_http10 && !congested()) writer_.reply(interim, {}, {}, false);
}

void ServerConnection::respond(const Head& reply, Fields extra) {
  if (reply.is_websocket) [[unlikely]] {
    closing_ = upgraded_ = true;
    reader_.read_until_close();
    return writer_.reply(reply, extra, websocket_lines, false);
  }
  const bool old_client = request_->is_http10;
  reply_ends_with_close_ = old_client && reply.has_body && !reply.length;
  // Until all of it has left, no way of closing may pass for its end.
  if (reply_ends_with_close_) socket_.reset_on_close(true);
  // A caller who was not told to continue may send its body or not, so the next request cannot be found.
  closing_ |= draining_ || reply_ends_with_close_ || awaits_continue() || reply.status == 408;
  awaits_continue_ = false;  // a 100 would now land inside the reply
  std::string_view connection;
  if (closing_ || old_client) connection = closing_ ? "Connection: close\r\n" : "Connection: keep-alive\r\n";
  writer_.reply(reply, extra, connection, !old_client);
}

void ServerConnection::finish(Fields trailers) {
  writer_.finish(trailers);
  replied_ = true;
}

}  // namespace ballast::http::http1
