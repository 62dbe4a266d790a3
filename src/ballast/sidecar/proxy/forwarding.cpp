#include "ballast/sidecar/proxy/forwarding.hpp"

#include <utility>

#include <fmt/format.h>

#include "ballast/sidecar/faults/streams.hpp"
#include "ballast/sidecar/hops/onward_fields.hpp"
#include "ballast/sidecar/log.hpp"
#include "ballast/sidecar/proxy/classify.hpp"
#include "ballast/sidecar/proxy/onward_host.hpp"

namespace ballast::sidecar {
namespace {

using State = http::ClientStream::State;

constexpr std::size_t largest_kept_reply = std::size_t{64} * 1024;

constexpr Problem deadline_passed{.status = 504,
                                  .reason = name_of(Reason::timeout),
                                  .proxy_error = "http_response_timeout",
                                  .detail = "The caller's deadline has passed."};

/// A gRPC request never says how long it is, and is nearly always short.
bool expects_replay(const Request& request) { return request.upload.can_replay_whole() || request.is_grpc; }

CallTerms terms_of(Request& request, const Route& route, Safety safety, bool has_fallback,
                   const Handover& handover) {
  CallTerms terms{.safety = safety,
                  .may_overlap = expects_replay(request) && !request.head().is_websocket,
                  .has_fallback = has_fallback,
                  .tenant = tenant_of(request.caller, request.door, route)};
  request.inherited.apply_to(terms);
  // The timeout of a hop above pauses for a stream even if its caller has a later deadline, which we then
  // keep.
  if (request.is_grpc) terms.deadline_pauses |= terms.deadline < request.inherited.stated_deadline;
  if (handover.retries) terms.retries = handover.retries;
  return terms;
}

/// The whole body, if it is small, at hand and without trailers. Reading it also lets the connection be used
/// again.
std::optional<std::string> read_whole(http::ClientStream& stream) {
  std::string body;
  http::Piece piece = stream.read();
  for (; piece.kind == http::Piece::Kind::data && body.size() <= largest_kept_reply; piece = stream.read()) {
    body.append(piece.data);
  }
  return piece.kind == http::Piece::Kind::end && piece.trailers.empty() ? std::optional{std::move(body)}
                                                                        : std::nullopt;
}

}  // namespace

Forwarding::Forwarding(Proxy& proxy, Route& route, Request& request, bool has_fallback,
                       const Handover& handover, Instant now)
    : proxy_{proxy},
      route_{route},
      request_{request},
      safety_{handover.safety_of(request.head(), route)},
      bell_{proxy.loop(), request.caller},
      call_{route.pipeline, terms_of(request, route, safety_, has_fallback, handover), *this, now,
            proxy.seed()} {
  if (request.gate != nullptr) call_.use_gate();
  if (const auto& tie = request.inherited.tie; tie && proxy.peers().includes(tie->twin)) {
    tie_.emplace(proxy.dependency().ties(), *tie, bell_);
    if (tie->follower) held_until_ = after(now, context::followers_handicap);
  }
}

bool Forwarding::advance(Instant now) {
  if (request_.caller.caller_left()) call_.cancel(now);
  if (tie_ && tie_->is_cancelled()) cancel(twin_started_first, now);
  if (now < held_until_ && !call_.is_decided()) return false;
  held_until_ = Instant::min();

  // Replies first, so that one which came in time is not lost to a timer that is looked at late.
  for (std::size_t slot = 0; slot < Call::slots; ++slot) tend(slot, now);
  while (true) {
    const auto [kind, slot] = call_.next(now);
    switch (kind) {
      case Action::Kind::wait:
        if (call_.is_at_gate() && pass_gate(now)) break;
        if (now >= vigil_ends() && keep_vigil(now)) break;
        return false;
      case Action::Kind::finish: return true;
      case Action::Kind::start_attempt:
        start(slot);
        tend(slot, now);
        break;
      case Action::Kind::cancel_attempt:
        if (legs_[slot]) note_cancelling(slot, now);
        legs_[slot] = {};
        request_.upload.stop_waiting(now);
        break;
    }
  }
}

/// Returns whether the gate has opened or shut.
bool Forwarding::pass_gate(Instant now) {
  Gate& gate = *request_.gate;
  const Gate::State state = gate.ask(now);
  if (state == Gate::State::shut) call_.shut_gate(now);
  if (state == Gate::State::open) {
    call_.open_gate(gate.runs_until());
    if (gate.runs_until()) request_.inherited.stated_deadline = request_.inherited.relayed_deadline = never;
  }
  return state != Gate::State::waiting;
}

/// Looks at the times that the call does not keep while it is paused. Returns whether it has news.
bool Forwarding::keep_vigil(Instant now) {
  if (now >= request_.inherited.stated_deadline) {
    cancel(deadline_passed, now);
    return true;
  }
  if (vigil_.has_just_lasted(now)) call_.trade_permit();
  if (!vigil_.has_fallen_silent(now)) return false;
  for (Leg& leg : legs_) {
    if (leg) end_attempt(leg, Outcome::timed_out(), now);
  }
  vigil_.end();
  return true;
}

Instant Forwarding::next_wake() const {
  if (call_.is_at_gate()) return std::min(call_.next_wake(), request_.gate->next_wake());
  if (held_until_ != Instant::min()) return held_until_;
  return std::min({call_.next_wake(), request_.upload.next_wake(), vigil_ends()});
}

void Forwarding::cancel(const Problem& problem, Instant now) {
  cancellation_ = &problem;
  call_.cancel(now);
}

void Forwarding::start(std::size_t slot) {
  const AttemptPlan& plan = call_.plan(slot);
  call_.connecting(plan.number);
  if (proxy_.dependency().targets().empty()) [[unlikely]] {
    const config::Dependency& dependency = proxy_.dependency().config();
    log_seldom(
        fmt::format("{}: no member of the service `{}` is ready", dependency.name, dependency.service));
    return call_.attempt_ended(plan.number, Outcome::refused(Reason::no_members), proxy_.loop().now());
  }
  vigil_.end();
  if (answered_) keep_earlier_reply();

  using Reuse = http::Pool::Reuse;
  Reuse reuse = safety_ != Safety::write && expects_replay(request_) ? Reuse::any : Reuse::recent;
  if (plan.fresh_connection) reuse = Reuse::none;
  legs_[slot].stream =
      proxy_.dependency().hazards().any() ? open_at_risk(plan.endpoint, reuse) : open(plan.endpoint, reuse);
  legs_[slot].attempt = plan.number;
  endpoint_ = route_.config.rules.policy.endpoints[plan.endpoint];
  if (proxy_.journal() == nullptr) return;
  legs_[slot].place_in_trail = static_cast<std::uint32_t>(request_.trail.size());
  request_.trail.push_back({.endpoint = endpoint_});
}

http::ClientStreamPtr Forwarding::open(std::size_t endpoint, http::Pool::Reuse reuse) {
  http::Pool& pool = proxy_.pool(endpoint);
  return request_.head().is_websocket ? pool.open_http1(request_.caller, reuse)
                                      : pool.open(request_.caller, reuse);
}

[[gnu::cold, gnu::noinline]] http::ClientStreamPtr Forwarding::open_at_risk(std::size_t endpoint,
                                                                            http::Pool::Reuse reuse) {
  auto injected = proxy_.dependency().hazards().draw(endpoint, is_read(request_.head(), route_.config),
                                                     Random{proxy_.seed()}, proxy_.loop().now());
  return faults::open(proxy_.loop(), request_.caller, std::move(injected),
                      [&] { return open(endpoint, reuse); });
}

void Forwarding::note(const Leg& leg, Reason reason) {
  if (request_.trail.empty()) return;
  AttemptNote& noted = request_.trail[leg.place_in_trail];
  noted.reason = reason;
  noted.status = leg.reply ? leg.reply->status : 0;
}

void Forwarding::note_cancelling(std::size_t slot, Instant now) {
  const AttemptPlan& plan = call_.plan(slot);
  if (now >= (legs_[slot].begun ? plan.deadline : plan.connect_deadline))
    note(legs_[slot], legs_[slot].begun ? Reason::timeout : Reason::unreachable);
}

void Forwarding::tend(std::size_t slot, Instant now) {
  Leg& leg = legs_[slot];
  if (!leg || call_.is_decided() || leg.stream->state() == State::connecting) return;
  if (leg.stream->state() == State::open) {
    if (!std::exchange(leg.begun, true)) {
      // Work whose deadline passed while it was connecting is not started.
      if (now >= call_.plan(slot).deadline) return;
      if (!beats_twin()) return cancel(twin_started_first, now);
      send_head(slot, now);
      return send_body(slot, now);
    }
    if (!leg.upload.done) send_body(slot, now);
    if (!leg) return;
    while ((leg.reply = leg.stream->receive()) && leg.reply->is_interim()) request_.caller.inform(*leg.reply);
    if (leg.reply) return conclude(slot, now);
    if (leg.stream->state() == State::open) return;
  }
  note_failure(leg.stream->failure(), slot);
  end_attempt(leg, outcome_of(*leg.stream), now);
}

void Forwarding::end_attempt(Leg& leg, const Outcome& outcome, Instant now) {
  request_.upload.stop_waiting(now);
  note(leg, outcome.reason);
  call_.attempt_ended(leg.attempt, outcome, now);
  leg = {};
}

void Forwarding::note_failure(const net::Failure& failure, std::size_t slot) {
  failure_ = failure ? std::make_unique<net::Failure>(failure) : nullptr;
  if (!failure.is_of_tls()) return;
  const std::string_view endpoint = route_.config.rules.policy.endpoints[call_.plan(slot).endpoint];
  log_seldom(
      fmt::format("{}: TLS with {} failed: {}", proxy_.dependency().config().name, endpoint, failure.why));
}

/// Only a copy that is connected may cancel its twin, or a replica whose service is down would win every tie.
bool Forwarding::beats_twin() {
  if (!tie_) return true;
  if (!tie_->start()) return false;
  tie_.reset();
  if (const auto& tie = request_.inherited.tie) proxy_.peers().cancel_twin(*tie);
  return true;
}

/// The service behind `inbound` is told to leave the reserve for its own work after its calls.
Instant Forwarding::onward_deadline(std::size_t slot, Instant now) const {
  const Instant deadline = call_.plan(slot).deadline;
  return proxy_.dependency().is_inbound() ? with_reserve(deadline, route_.config.rules.policy.reserve, now)
                                          : deadline;
}

/// A gRPC server ends the whole call at its deadline, so what may be a stream is told only the caller's own.
Instant Forwarding::grpc_deadline(std::size_t slot) const {
  const Instant stated = request_.inherited.stated_deadline;
  return route_.config.rules.streaming.value_or(true) ? stated : std::min(stated, call_.plan(slot).deadline);
}

void Forwarding::send_head(std::size_t slot, Instant now) {
  Leg& leg = legs_[slot];
  const AttemptPlan& plan = call_.plan(slot);
  const config::Rules& rules = route_.config.rules;
  const Instant deadline = onward_deadline(slot, now);
  Dependency& dependency = proxy_.dependency();
  if (rules.propagate && dependency.is_inbound() && dependency.tickets() != nullptr) {
    leg.stub = dependency.tickets()->issue(deadline);
  }

  const context::Values values{between(now, deadline), plan.retries_lent, call_.priority(),
                               leg.stub.ticket()};
  OnwardFields onward{request_.head()};
  if (rules.propagate) {
    onward.add_context(values, request_.inherited.baggage);
  } else {
    onward.add_baggage(request_.inherited.baggage);
  }
  if ((request_.inherited.has_grpc_timeout || (request_.is_grpc && rules.propagate)) &&
      grpc_deadline(slot) != never)
    onward.add_grpc_timeout(between(now, grpc_deadline(slot)));
  if (plan.is_tied()) {
    const Tie tie = call_.tie(slot);
    onward.add_tie({.id = tie.id,
                    .follower = plan.role == AttemptPlan::Role::tie_follower,
                    .twin = rules.policy.endpoints[tie.twin_endpoint]});
  }
  if (request_.gate != nullptr) request_.gate->sending();
  const OnwardHost host{request_.caller.request(), dependency.config().host, proxy_.pool(plan.endpoint)};
  leg.stream->send(request_.head(), onward.fields());
}

void Forwarding::send_body(std::size_t slot, Instant now) {
  Leg& leg = legs_[slot];
  const config::Rules& rules = route_.config.rules;
  const std::uint64_t sent_before = leg.upload.sent;
  const Upload::Status status = request_.upload.pump(*leg.stream, leg.upload, now);
  if (leg.stream->has_sent()) call_.sent(leg.attempt);
  if (status == Upload::Status::broken) return cancel(malformed_body, now);
  if (status == Upload::Status::too_slow) return cancel(slow_body, now);
  if (status == Upload::Status::left_behind)
    return end_attempt(leg, Outcome::refused(Reason::out_of_resources), now);
  leg.stream->flush_soon();
  call_.sent(leg.attempt);
  const bool may_stream = rules.streaming.value_or(request_.is_grpc);
  if (!request_.head().has_body && !may_stream) return;

  if (!request_.upload.can_replay()) call_.forbid_resending();
  if (may_stream ? vigil_.watch(status, leg.upload.sent != sent_before, rules, now)
                 : status == Upload::Status::starved) {
    call_.pause(now);
    leg.stub.move_deadline(request_.inherited.stated_deadline);
  } else {
    call_.resume(now);
    leg.stub.move_deadline(onward_deadline(slot, now));
  }
}

void Forwarding::conclude(std::size_t slot, Instant now) {
  Leg leg = std::exchange(legs_[slot], {});
  leg.stub.answered();
  if (request_.gate != nullptr) request_.gate->answered(*leg.reply);
  request_.upload.stop_waiting(now);
  if (call_.plan(slot).is_tied() && is_tie_lost(*leg.reply)) {
    read_whole(*leg.stream);
    return call_.attempt_ended(leg.attempt, Outcome::tie_lost(), now);
  }
  endpoint_ = route_.config.rules.policy.endpoints[call_.plan(slot).endpoint];
  const Outcome outcome = outcome_of(*leg.reply, route_.config.rules);
  note(leg, outcome.reason);
  const bool degraded = leg.reply->find(http::Known::ballast_degraded) != nullptr;
  if (degraded && legs_[1 - slot]) {
    call_.attempt_ended(leg.attempt, {.reason = Reason::overloaded}, now);  // the other copy may do better
  } else if (is_healthy(outcome.reason) && !outcome.transient) {
    call_.committed(leg.attempt, outcome.reason, now, degraded ? Quality::degraded : Quality::full);
  } else {
    call_.attempt_ended(leg.attempt, outcome, now);
  }
  answered_ = std::move(leg);
}

/// Frees the connection of a reply that did not decide the call.
void Forwarding::keep_earlier_reply() {
  Leg leg = std::exchange(answered_, {});
  earlier_reply_.reset();
  if (auto body = read_whole(*leg.stream))
    earlier_reply_ = {.head = std::move(leg.reply), .body = std::move(*body)};
}

LastReply Forwarding::take_reply() {
  if (answered_ && answered_.attempt != call_.ending().decided_by) keep_earlier_reply();
  return {.leg = std::move(answered_), .earlier = std::move(earlier_reply_), .failure = std::move(failure_)};
}

}  // namespace ballast::sidecar
