#include "ballast/net/dial.hpp"

#include <cerrno>

#include <sys/socket.h>

namespace ballast::net {
namespace {

bool is_shortage(int error) {
  return error == EMFILE || error == ENFILE || error == ENOBUFS || error == ENOMEM;
}

}  // namespace

Dial::Dial(Loop& loop, Host& host, Watcher& watcher)
    : loop_{loop}, host_{host}, watcher_{watcher}, untried_{host.addresses()} {
  if (untried_.empty() && host_.is_looking_up()) {
    host_.await(*this);
  } else {
    try_addresses();
  }
}

Dial::~Dial() {
  host_.forget(*this);
  if (poll_) give_up_address();  // it may be a black hole, so the next dial starts with another
}

void Dial::try_addresses() {
  for (; !untried_.empty(); give_up_address()) {
    const Address& address = untried_.front();
    socket_ = address.open_socket();
    if (socket_ &&
        (::connect(socket_.number(), address.native(), address.size()) == 0 || errno == EINPROGRESS)) {
      poll_.emplace(loop_, socket_.number(), static_cast<Watcher&>(*this)).watch(UV_WRITABLE);
      return;
    }
    if (is_shortage(errno)) {
      state_ = State::out_of_resources;
      return;
    }
  }
  state_ = State::unreachable;
}

void Dial::give_up_address() {
  poll_.reset();
  socket_ = {};
  host_.demote(untried_.front());
  untried_.erase(untried_.begin());
}

void Dial::wake() {
  loop_.read_clock();
  if (!poll_) {
    untried_ = host_.addresses();
    try_addresses();
  } else if (poll_->failed()) {
    give_up_address();
    try_addresses();
  } else {
    poll_.reset();
    state_ = State::connected;
  }
  if (state_ != State::dialling) watcher_.wake();
}

}  // namespace ballast::net
