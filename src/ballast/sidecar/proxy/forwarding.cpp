#include "ballast/sidecar/proxy/forwarding.hpp"

#include <utility>

#include "ballast/sidecar/proxy/classify.hpp"

namespace ballast::sidecar {
namespace {

using State = http::ClientStream::State;

constexpr std::size_t largest_kept_reply = std::size_t{64} * 1024;

}  // namespace

Forwarding::Forwarding(Proxy& proxy, Route& route, http::ServerStream& caller, Upload& upload, Instant now)
    : proxy_{proxy},
      route_{route},
      caller_{caller},
      upload_{upload},
      safety_{safety_of(caller.request(), route.config)},
      bell_{proxy.loop(), caller},
      call_{route.pipeline, {.safety = safety_}, *this, now, proxy.seed()} {}

bool Forwarding::advance(Instant now) {
  if (caller_.caller_left()) call_.cancel(now);
  // Replies first, so that one which came in time is not lost to a timer that is looked at late.
  for (Leg& leg : legs_) {
    if (leg && !caller_.caller_left()) tend(leg, now);
  }
  while (true) {
    const Action action = call_.next(now);
    switch (action.kind) {
      case Action::Kind::wait: return false;
      case Action::Kind::finish: return true;
      case Action::Kind::start_attempt:
        start(action.slot);
        tend(legs_[action.slot], now);
        break;
      case Action::Kind::cancel_attempt:
        legs_[action.slot] = {};
        upload_.stop_waiting(now);
        break;
    }
  }
}

void Forwarding::start(std::size_t slot) {
  if (answered_) keep_earlier_reply();
  using Reuse = http::Pool::Reuse;
  const AttemptPlan& plan = call_.plan(slot);
  Reuse reuse = safety_ != Safety::write && upload_.can_replay_whole() ? Reuse::any : Reuse::recent;
  if (plan.fresh_connection) reuse = Reuse::none;

  legs_[slot] = {.stream = proxy_.pool(plan.endpoint).open(caller_, reuse), .attempt = plan.number};
  endpoint_ = route_.config.rules.policy.endpoints[plan.endpoint];
  if (legs_[slot].stream->state() != State::open) call_.connecting(plan.number);
}

void Forwarding::tend(Leg& leg, Instant now) {
  if (leg.stream->state() == State::connecting) return;
  if (leg.stream->state() == State::open) {
    const bool news_possible = leg.begun;
    if (!leg.upload.done) send(leg, now);
    if (!news_possible) return;
    while ((leg.reply = leg.stream->receive()) && leg.reply->status < 200) caller_.inform(*leg.reply);
    if (leg.reply) return conclude(leg, now);
    if (leg.stream->state() == State::open) return;
  }
  upload_.stop_waiting(now);
  call_.attempt_ended(leg.attempt, outcome_of(*leg.stream), now);
  leg = {};
}

void Forwarding::send(Leg& leg, Instant now) {
  if (!std::exchange(leg.begun, true)) {
    const http::Head& request = caller_.request();
    const http::Field via{.name = "Via", .value = request.version == "1.0" ? "1.0 ballast" : "1.1 ballast"};
    leg.stream->send(request, {&via, 1});
  }
  const Upload::Status status = upload_.pump(*leg.stream, leg.upload, now);
  if (status == Upload::Status::broken) {
    rejection_ = {.status = 400, .why = "The body of the request is malformed."};
  } else if (status == Upload::Status::too_slow) {
    rejection_ = {.status = 408, .why = "The body of the request came too slowly."};
  } else {
    leg.stream->flush_soon();
  }
  if (!rejection_ || leg.stream->has_sent()) {
    call_.sent(leg.attempt);
  } else {
    call_.connecting(leg.attempt);
  }
  if (!upload_.can_replay()) call_.forbid_resending();

  if (rejection_) return call_.cancel(now);
  if (status == Upload::Status::starved) return call_.pause(now);
  call_.resume(now);
}

void Forwarding::conclude(Leg& leg, Instant now) {
  upload_.stop_waiting(now);
  const Outcome outcome = outcome_of(*leg.reply, route_.config.rules);
  if (is_healthy(outcome.reason) && !outcome.transient) {
    call_.committed(leg.attempt, outcome.reason, now);
  } else {
    call_.attempt_ended(leg.attempt, outcome, now);
  }
  answered_ = std::exchange(leg, {});
}

/// Frees the connection of a reply that is being retried, and keeps the reply if all of it is at hand.
void Forwarding::keep_earlier_reply() {
  Leg leg = std::exchange(answered_, {});
  std::string body;
  http::Piece piece = leg.stream->read();
  for (; piece.kind == http::Piece::Kind::data && body.size() <= largest_kept_reply;
       piece = leg.stream->read()) {
    body.append(piece.data);
  }
  if (piece.kind == http::Piece::Kind::end)
    earlier_reply_ = {.head = std::move(leg.reply), .body = std::move(body)};
}

Leg Forwarding::take_answer() {
  if (answered_ && answered_.attempt == call_.ending().decided_by) return std::exchange(answered_, {});
  return {};
}

}  // namespace ballast::sidecar
