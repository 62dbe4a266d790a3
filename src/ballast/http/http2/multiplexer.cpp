#include "ballast/http/http2/multiplexer.hpp"

#include <algorithm>
#include <utility>

#include "ballast/http/http2/protocol.hpp"

namespace ballast::http::http2 {
namespace {

constexpr Duration longest_opening = std::chrono::seconds{10};

net::Failure failure_to_greet(const net::Socket& socket) {
  if (socket.tls() != nullptr && socket.tls()->failure()) return socket.tls()->failure();
  return {.kind = net::Failure::Kind::no_connection, .why = "the server did not begin HTTP/2"};
}

}  // namespace

Multiplexer::Multiplexer(net::Loop& loop, net::Host& host, std::string_view authority,
                         std::function<Duration()> lifetime)
    : loop_{loop},
      host_{host},
      authority_{authority},
      lifetime_{std::move(lifetime)},
      news_{loop.news(), *this},
      timer_{loop, *this} {}

ClientStreamPtr Multiplexer::open(net::Watcher& watcher, Pool::Reuse reuse) {
  auto stream = std::make_unique<ClientStream>(loop_, watcher, reuse);
  if (!place(*stream, loop_.now())) {
    waiting_.push_back(*stream);
    news_.join();
  }
  return ClientStreamPtr{stream.release()};
}

/// The oldest is taken, so that the surplus from a burst falls idle and is closed.
bool Multiplexer::place(ClientStream& stream, Instant now) {
  return std::ranges::any_of(connections_,
                             [&](const auto& connection) { return connection->carry(stream, now); });
}

void Multiplexer::wake() {
  const Instant now = loop_.now();
  std::erase_if(connections_, [](const auto& connection) { return connection->is_over(); });
  openings_.remove_if([&](Opening& opening) { return follow(opening, now); });
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    ClientStream& stream = *next++;
    if (place(stream, now)) stream.stop_waiting();
  }
  if (!waiting_.empty()) dial_enough(now);
  timer_.set(openings_.empty() ? never : after(openings_.front().began, longest_opening));
}

bool Multiplexer::follow(Opening& opening, Instant now) {
  using Dialled = net::Dial::State;
  auto& [began, dial, connection] = opening;
  if (dial && dial->state() == Dialled::connected) {
    connection = std::make_unique<ClientConnection>(loop_, dial->take(), authority_, lifetime_(), news_);
    dial.reset();
  }
  if (dial ? dial->state() == Dialled::dialling : !connection->is_greeted() && !connection->is_over())
    return between(began, now) >= longest_opening;

  if (connection && connection->has_room(now)) {
    expected_capacity_ = connection->capacity();
    connections_.push_back(std::move(connection));
  } else {
    const bool lacks = dial && dial->state() == Dialled::out_of_resources;
    fail_waiting(lacks ? ClientStream::State::out_of_resources : ClientStream::State::unreachable,
                 dial ? dial->failure() : failure_to_greet(connection->socket()));
  }
  return true;
}

/// One that has been opening for a while may be going nowhere, so it is not counted on.
void Multiplexer::dial_enough(Instant now) {
  const auto is_promising = [now](const Opening& opening) {
    return between(opening.began, now) <= Pool::recently;
  };
  const std::size_t needed = (waiting_.size() + expected_capacity_ - 1) / expected_capacity_;
  for (auto count = static_cast<std::size_t>(std::ranges::count_if(openings_, is_promising)); count < needed;
       ++count) {
    openings_.push_back(
        {.began = now,
         .dial = std::make_unique<net::Dial>(loop_, host_, static_cast<net::Watcher&>(*this), alpn_name)});
    if (openings_.back().dial->state() != net::Dial::State::dialling) return news_.join();
  }
}

void Multiplexer::fail_waiting(ClientStream::State state, const net::Failure& failure) {
  while (!waiting_.empty()) {
    waiting_.front().fail(state, failure);
    waiting_.front().stop_waiting();
  }
}

}  // namespace ballast::http::http2
