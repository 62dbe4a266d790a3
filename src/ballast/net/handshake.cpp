#include "ballast/net/handshake.hpp"

#include <utility>

namespace ballast::net {

Handshake::Handshake(Loop& loop, Wire wire, Watcher& watcher)
    : loop_{loop}, watcher_{watcher}, socket_{loop, std::move(wire), *this}, timer_{loop, *this} {}

Handshake::Handshake(Loop& loop, Descriptor connection, std::shared_ptr<const TlsServer> server,
                     Duration limit, Watcher& watcher)
    : Handshake{loop, {.descriptor = std::move(connection), .tls = server->open_session()}, watcher} {
  server_ = std::move(server);
  client_ = peer_of(socket_.descriptor());
  due_ = after(loop.now(), limit);
  timer_.set(due_);
}

void Handshake::wake() {
  if (state_ != State::under_way) return;
  state_ = advance();
  if (state_ != State::under_way) watcher_.wake();
}

Handshake::State Handshake::advance() {
  const TlsSession& session = *socket_.tls();
  socket_.flush();
  if (session.is_established() && !socket_.congested()) return State::done;

  const bool is_late = loop_.now() >= due_;
  if (!failure_ && session.failure()) {
    fail(session.failure());
    socket_.end_output();
  }
  // Closing on a client that is still sending resets the connection, which can destroy the alert.
  if (failure_) return server_ && !socket_.hung_up() && !is_late ? State::under_way : State::failed;

  if (!is_late && !socket_.input_ended()) return State::under_way;
  // Probes of a port connect and say nothing, which is not worth a report.
  if (server_ && socket_.bytes_sent() == 0) return State::failed;
  fail({.kind = Failure::Kind::tls_protocol,
        .why = is_late ? "the TLS handshake did not end in time"
                       : "the connection closed in the TLS handshake"});
  return State::failed;
}

void Handshake::fail(Failure failure) {
  failure_ = std::move(failure);
  if (server_) server_->report(client_, failure_.why);
}

}  // namespace ballast::net
