#include "ballast/net/dial.hpp"

#include <cerrno>

#include <sys/socket.h>

namespace ballast::net {
namespace {

bool is_shortage(int error) {
  return error == EMFILE || error == ENFILE || error == ENOBUFS || error == ENOMEM;
}

}  // namespace

Dial::Dial(Loop& loop, Host& host, Watcher& watcher, std::string_view protocol)
    : loop_{loop}, host_{host}, watcher_{watcher}, protocol_{protocol}, untried_{host.addresses()} {
  if (untried_.empty() && host_.is_looking_up()) {
    host_.await(*this);
  } else {
    try_addresses();
  }
}

Dial::~Dial() {
  host_.forget(*this);
  // It may be a black hole, so the next dial starts with another.
  if (state_ == State::dialling && !untried_.empty()) give_up_address();
}

Wire Dial::take() { return handshake_ ? handshake_->take() : Wire{.descriptor = std::move(socket_)}; }

void Dial::try_addresses() {
  for (; !untried_.empty(); give_up_address()) {
    const Address& address = untried_.front();
    socket_ = address.open_socket();
    if (socket_ &&
        (::connect(socket_.number(), address.native(), address.size()) == 0 || errno == EINPROGRESS)) {
      poll_.emplace(loop_, socket_.number(), static_cast<Watcher&>(*this)).watch(UV_WRITABLE);
      return;
    }
    const int error = errno;
    note(error);
    if (is_shortage(error)) {
      state_ = State::out_of_resources;
      return;
    }
  }
  if (!failure_) failure_ = {.kind = Failure::Kind::unknown_host, .why = "the name has no address"};
  state_ = State::unreachable;
}

void Dial::give_up_address() {
  handshake_.reset();
  poll_.reset();
  socket_ = {};
  host_.demote(untried_.front());
  untried_.erase(untried_.begin());
}

void Dial::note(int error) {
  failure_ = {.kind = Failure::Kind::no_connection, .why = uv_strerror(uv_translate_sys_error(error))};
}

void Dial::wake() {
  loop_.read_clock();
  if (handshake_) {
    follow_handshake();
  } else if (poll_) {
    follow_connecting();
  } else {
    untried_ = host_.addresses();
    try_addresses();
  }
  if (state_ != State::dialling) watcher_.wake();
}

void Dial::follow_connecting() {
  if (poll_ && poll_->failed()) {
    int error = 0;
    socklen_t size = sizeof error;
    ::getsockopt(socket_.number(), SOL_SOCKET, SO_ERROR, &error, &size);
    note(error);
    give_up_address();
    return try_addresses();
  }
  poll_.reset();
  if (std::unique_ptr<TlsSession> session = host_.open_session(protocol_)) {
    handshake_ =
        std::make_unique<Handshake>(loop_, Wire{.descriptor = std::move(socket_), .tls = std::move(session)},
                                    static_cast<Watcher&>(*this));
  } else {
    state_ = State::connected;
  }
}

void Dial::follow_handshake() {
  if (handshake_->state() == Handshake::State::done) {
    state_ = State::connected;
    return;
  }
  failure_ = handshake_->failure();
  give_up_address();
  state_ = State::unreachable;
}

}  // namespace ballast::net
