#include "ballast/http/http1/client_connection.hpp"

#include <utility>
#include <vector>

namespace ballast::http::http1 {

ClientConnection::ClientConnection(net::Loop& loop, net::Host& host, std::string_view authority, Home& home,
                                   Instant retires)
    : loop_{loop},
      authority_{authority},
      home_{home},
      retires_{retires},
      dial_{std::make_unique<net::Dial>(loop, host, static_cast<net::Watcher&>(*this), "http/1.1")} {
  follow_dial();
}

ClientStreamPtr ClientConnection::lend(std::unique_ptr<ClientConnection> connection, net::Watcher& watcher) {
  connection->watcher_ = &watcher;
  connection->request_done_ = connection->heard_ = connection->answered_ = false;
  return ClientStreamPtr{connection.release()};
}

void ClientConnection::release() {
  std::unique_ptr<ClientConnection> self{this};
  if (!answered_ || !request_done_) return;
  link_->reader.release();
  if (!link_->reader.is_done() || !link_->reader.keep_alive() || !is_reusable()) return;
  watcher_ = nullptr;
  sent_before_ = link_->socket.bytes_sent();
  home_.take_back(std::move(self));
}

void ClientConnection::wake() {
  if (watcher_ == nullptr) {
    if (!is_reusable()) home_.discard(*this);
    return;
  }
  net::prefetch_around<0, 704>(watcher_);
  if (dial_) follow_dial();
  watcher_->wake();
}

void ClientConnection::follow_dial() {
  switch (dial_->state()) {
    case net::Dial::State::dialling: return;
    case net::Dial::State::connected:
      link_ = std::make_unique<Link>(loop_, dial_->take(), static_cast<net::Watcher&>(*this));
      link_->socket.stay();
      state_ = State::open;
      break;
    case net::Dial::State::unreachable:
      state_ = State::unreachable;
      failure_ = dial_->failure();
      break;
    case net::Dial::State::out_of_resources: state_ = State::out_of_resources; break;
  }
  dial_.reset();
}

void ClientConnection::send(const Head& request, Fields extra) {
  expected_ = request.method == "HEAD" ? Parser::Expect::reply_to_head : Parser::Expect::reply;
  std::string_view own_lines = request.accepts_trailers ? "Connection: TE\r\nTE: trailers\r\n" : "";
  if (request.is_websocket) [[unlikely]] {
    expected_ = Parser::Expect::reply_to_upgrade;
    own_lines = websocket_lines;
  }
  if (request.find(Known::host) != nullptr) return link_->writer.request(request, extra, own_lines);
  std::vector<Field> with_host{{.name = "Host", .value = authority_}};
  with_host.insert(with_host.end(), extra.begin(), extra.end());
  link_->writer.request(request, with_host, own_lines);
}

void ClientConnection::finish(Fields trailers) {
  link_->writer.finish(trailers);
  // A request ends a second time only if it went on as a WebSocket, whose end is the connection's.
  if (std::exchange(request_done_, true)) link_->socket.end_output();
}

bool ClientConnection::stopped_listening() const {
  return link_->socket.peer_closed() || link_->socket.broken();
}

HeadPtr ClientConnection::receive() {
  const net::Socket& socket = link_->socket;
  if (!socket.input().empty()) {
    heard_ = true;
    HeadPtr head = make_head();
    const Parser::Verdict verdict = link_->reader.read_head(expected_, *head);
    if (verdict == Parser::Verdict::fine && head->status >= 100 && head->status != 101) {
      answered_ = head->status >= 200;
      if (!answered_ || head->status == 204) head->length.reset();
      return head;
    }
    if (verdict == Parser::Verdict::fine && head->is_websocket &&
        expected_ == Parser::Expect::reply_to_upgrade) {
      link_->reader.read_until_close();
      return head;
    }
    if (verdict != Parser::Verdict::incomplete) {
      state_ = State::malformed;
      failure_ = {
          .kind = net::Failure::Kind::http_protocol,
          .why = socket.input().starts_with("HTTP/")
                     ? "the head of the reply is malformed or too large"
                     : "the reply is not HTTP/1; the endpoint may need `protocol: http2` or https://"};
      return nullptr;
    }
  }
  if (socket.input_ended()) note_end();
  return nullptr;
}

void ClientConnection::note_end() {
  state_ = sent_before_ > 0 && !heard_ ? State::stale : State::lost;
  const net::TlsSession* tls = link_->socket.tls();
  if (tls == nullptr || !tls->failure()) return;
  failure_ = tls->failure();
  if (tls->was_turned_away()) state_ = State::unreachable;
}

}  // namespace ballast::http::http1
