#include "ballast/http/fetch.hpp"

#include <array>
#include <utility>

namespace ballast::http {
namespace {

using State = ClientStream::State;

Fetch::Error error_in(State state) {
  switch (state) {
    case State::unreachable: return Fetch::Error::unreachable;
    case State::out_of_resources: return Fetch::Error::out_of_resources;
    case State::malformed: return Fetch::Error::malformed;
    default: return Fetch::Error::lost;
  }
}

}  // namespace

Fetch::Fetch(net::Loop& loop, Pool& pool, Request request, OnDone on_done)
    : loop_{loop},
      request_{std::move(request)},
      on_done_{std::move(on_done)},
      deadline_{after(loop.now(), request_.timeout)},
      timer_{loop, *this},
      stream_{pool.open(*this, Pool::Reuse::recent)} {
  if (stream_->state() == State::open) send();
  // A stream that failed at once wakes nobody, so the timer has to.
  timer_.set(stream_->state() > State::open ? loop.now() : deadline_);
}

void Fetch::wake() {
  std::optional<Result> result = advance();
  if (!result) return;
  timer_.set(never);
  if (!*result) failure_ = stream_->failure();
  stream_.reset();
  std::exchange(on_done_, {})(std::move(*result));
}

std::optional<Fetch::Result> Fetch::advance() {
  if (loop_.now() >= deadline_) return std::unexpected{Error::timeout};
  if (stream_->state() == State::open && !sent_) send();
  while (stream_->state() == State::open && !reply_.head) {
    HeadPtr head = stream_->receive();
    if (!head) break;
    if (head->status >= 200) reply_.head = std::move(head);
  }
  if (stream_->state() > State::open) return std::unexpected{error_in(stream_->state())};
  return reply_.head ? read_body() : std::nullopt;
}

void Fetch::send() {
  Head head;
  head.method = request_.method;
  head.target = request_.target;
  head.accepts_trailers = request_.accepts_trailers;
  for (const auto& [name, value] : request_.fields) {
    head.fields.push_back({.name = name, .value = value, .known = recognise(name)});
  }
  head.has_body = !request_.body.empty();
  if (head.has_body || (head.method != "GET" && head.method != "HEAD")) head.length = request_.body.size();
  stream_->send(head, {});
  stream_->write(request_.body);
  stream_->finish({});
  stream_->flush();
  sent_ = true;
}

std::optional<Fetch::Result> Fetch::read_body() {
  Piece piece = stream_->read();
  for (; piece.kind == Piece::Kind::data; piece = stream_->read()) {
    reply_.body += piece.data;
    if (reply_.body.size() <= request_.largest_body) continue;
    if (request_.cuts_body_short) return std::move(reply_);
    return std::unexpected{Error::too_large};
  }
  for (const Field& field : piece.trailers) reply_.trailers.emplace_back(field.name, field.value);
  if (piece.kind == Piece::Kind::end) return std::move(reply_);
  if (piece.kind == Piece::Kind::broken) return std::unexpected{Error::lost};
  return std::nullopt;
}

std::string_view describe(Fetch::Error error) {
  constexpr auto descriptions = std::to_array<std::string_view>(
      {"no connection could be made", "this process has no descriptor to spare",
       "the connection closed before the reply was whole", "the reply is not HTTP", "the reply is too large",
       "no reply came in time"});
  return descriptions.at(std::to_underlying(error));
}

}  // namespace ballast::http
