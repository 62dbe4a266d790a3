#include "ballast/http/http2/client_stream.hpp"

#include <algorithm>
#include <utility>

#include "ballast/http/http2/client_connection.hpp"

namespace ballast::http::http2 {
namespace {

/// Any more that come before the first is taken are dropped.
constexpr std::size_t most_interims = 16;

std::string_view host_in(const Head& request, Fields extra) {
  const auto added = std::ranges::find(extra, Known::host, &Field::known);
  return added != extra.end() ? added->value : request.value_of(Known::host);
}

}  // namespace

void ClientStream::open_on(ClientConnection& connection) {
  connection_ = &connection;
  is_reused_ = connection.has_answered();
  state_ = State::open;
}

void ClientStream::stop_waiting() {
  Link<Waiting>::unlink();
  notify();
}

void ClientStream::send(const Head& request, Fields extra) {
  if (session() == nullptr) return;
  const std::string_view host = host_in(request, extra);
  FieldList fields;
  fields.add(":method", request.method);
  fields.add(":scheme", connection_->socket().tls() != nullptr ? "https" : "http");
  fields.add(":authority", host.empty() ? connection_->authority() : host);
  fields.add(":path", request.target);
  if (request.accepts_trailers) fields.add("te", "trailers");
  fields.add(request.fields);
  fields.add(extra);
  if (request.length) fields.add_length(*request.length);

  asks_for_head_ = request.method == "HEAD";
  sent_before_ = connection_->socket().bytes_sent();
  set_id(nghttp2_submit_request(connection_->native(), nullptr, fields.data(), fields.size(),
                                begin_output(request.has_body), static_cast<Channel*>(this)));
  if (id() > 0) return connection_->expect_answer();
  reset(NGHTTP2_CANCEL);  // the connection has run out of numbers
  state_ = State::stale;
  notify();
}

bool ClientStream::has_sent() const {
  return session() == nullptr ? had_sent_ : id() > 0 && connection_->socket().bytes_sent() > sent_before_;
}

bool ClientStream::on_head(HeadPtr& head) {
  heard_ = true;
  if (answered_ || !head) return false;
  if (head->status < 200) {
    head->has_body = false;
    if (head->status >= 100 && interims_.size() < most_interims) interims_.push_back(std::move(head));
    return true;
  }
  if (asks_for_head_ || !status_allows_body(head->status)) {
    head->has_body = false;
  } else if (!head->has_body) {
    head->length = 0;
  }
  answered_ = true;
  reply_ = std::move(head);
  return true;
}

void ClientStream::on_close(std::optional<std::uint32_t> code) {
  // nghttp2 gives the same code to the streams above the last one that a GOAWAY names.
  const bool refused = code == NGHTTP2_REFUSED_STREAM && !heard_;
  const bool may_yet_leave = !code && id() > 0 && connection_->socket().congested();
  had_sent_ = heard_ || may_yet_leave || (has_sent() && !refused);
  if (answered_) return;
  state_ = refused || (!code && !heard_ && (is_reused_ || !had_sent_)) ? State::stale : State::lost;
}

HeadPtr ClientStream::receive() {
  if (interims_.empty()) return std::move(reply_);
  HeadPtr interim = std::move(interims_.front());
  interims_.erase(interims_.begin());
  return interim;
}

}  // namespace ballast::http::http2
