#include "ballast/sidecar/proxy/relay.hpp"

#include <algorithm>
#include <array>

#include "ballast/sidecar/fields.hpp"
#include "ballast/sidecar/proxy/classify.hpp"
#include "ballast/sidecar/proxy/grpc.hpp"
#include "ballast/sidecar/proxy/problem.hpp"

namespace ballast::sidecar {
namespace {

/// A server that gives up this near the caller's deadline was only hurried by it.
constexpr Duration near_deadline = std::chrono::milliseconds{100};

}  // namespace

Relay::Relay(Leg leg, Request& request, Call* call, Copyist* copyist, Duration idle_timeout, Instant now)
    : leg_{std::move(leg)},
      caller_{request.caller},
      upload_{request.upload},
      call_{call},
      gate_{request.gate},
      copyist_{copyist},
      idle_timeout_{idle_timeout},
      callers_deadline_{request.inherited.stated_deadline},
      last_progress_{now},
      is_grpc_{request.is_grpc && leg_.reply->status == 200},
      body_withheld_{caller_.awaits_continue()} {
  leg_.stream->flush();
  caller_.respond(*leg_.reply, {});
  if (leg_.reply->is_websocket) upload_.reopen(leg_.upload);
  if (call_ != nullptr && (leg_.reply->is_websocket || is_event_stream(*leg_.reply)))
    call_->become_stream(now);
}

std::optional<Instant> Relay::advance(Instant now) {
  if (!reply_done_ && caller_.caller_left()) {
    // A WebSocket's last message may have come together with its end.
    if (!leg_.reply->is_websocket || pass_request(now)) cut(Reason::cancelled, now);
  } else if (pass_request(now) && pass_reply(now) && !(reply_done_ && request_is_over())) {
    if (const std::size_t held = caller_.held_back(); held < std::exchange(held_back_, held))
      last_progress_ = now;
    const Instant limit = std::min(after(last_progress_, idle_timeout_), callers_deadline_);
    if (now < limit) {
      if (call_ == nullptr) return limit;
      static_cast<void>(call_->next(now));
      return std::min(limit, call_->next_wake());
    }
    const bool owes_body = !leg_.upload.done && !leg_.reply->is_websocket;
    const bool waiting_for_caller = caller_.congested() || (owes_body && !leg_.stream->congested());
    cut(waiting_for_caller || now >= callers_deadline_ ? Reason::cancelled : Reason::timeout, now);
  }
  return std::nullopt;
}

bool Relay::pass_request(Instant now) {
  if (leg_.upload.done) return true;
  const std::uint64_t before = leg_.upload.sent;
  const Upload::Status status = upload_.pump(*leg_.stream, leg_.upload, now);
  leg_.stream->flush();
  if (status == Upload::Status::broken) {
    cut(Reason::cancelled, now);
    return false;
  }
  if (leg_.upload.sent != before) last_progress_ = now;
  return true;
}

bool Relay::pass_reply(Instant now) {
  while (!reply_done_ && !caller_.congested()) {
    const http::Piece piece = leg_.stream->read();
    switch (piece.kind) {
      case http::Piece::Kind::pending: return true;
      case http::Piece::Kind::broken: cut(Reason::connection_lost, now); return false;
      case http::Piece::Kind::data:
        caller_.write(piece.data);
        if (copyist_ != nullptr) copyist_->add(piece.data, now);
        reply_bytes_ += piece.data.size();
        last_progress_ = now;
        break;
      case http::Piece::Kind::end: {
        const Reason reason =
            is_grpc_ && leg_.reply->has_body ? judge_trailers(piece.trailers, now) : Reason::ok;
        caller_.finish(piece.trailers);
        if (copyist_ != nullptr) copyist_->end(piece.trailers);
        if (call_ != nullptr) call_->attempt_ended(leg_.attempt, {.reason = reason}, now);
        reply_done_ = true;
        break;
      }
    }
  }
  return true;
}

Reason Relay::judge_trailers(http::Fields trailers, Instant now) {
  const unsigned status = grpc::status_in(trailers).value_or(500);
  status_in_trailers_ = status;
  const Reason reason = context::reason_for(status);
  if (status == 200) return reason;
  if (std::ranges::count(trailers, http::Known::ballast_reason, &http::Field::known) > 0) {
    cut_by_ = reason;  // by a sidecar below
  } else if (gate_ != nullptr && reply_bytes_ <= grpc::prefix_size) {
    gate_->answered_in_trailers(status);
  }
  return reason == Reason::timeout && between(now, callers_deadline_) <= near_deadline ? Reason::cancelled
                                                                                       : reason;
}

/// A reset would reach a gRPC client as INTERNAL, with no cause.
void Relay::explain_cut(Reason reason) {
  if (!leg_.reply->has_body || leg_.reply->length || caller_.congested() || caller_.caller_left()) return;
  const Problem problem = problem_for(reason == Reason::connection_lost ? reason : Reason::timeout);
  const auto fields =
      std::to_array<http::Field>({{.name = reason_field, .value = problem.reason},
                                  {.name = executed_field, .value = name_of(Executed::maybe)}});
  grpc::break_off(caller_, problem.status, fields, problem.detail);
  status_in_trailers_ = problem.status;
}

/// An endpoint may accept a request before it has read it all, and go on reading. One that has turned the
/// request down wants no more of it, and a gRPC call ends with its status.
bool Relay::request_is_over() const {
  return (leg_.upload.done && !leg_.stream->congested()) || leg_.reply->status >= 300 || is_grpc_ ||
         (body_withheld_ && upload_.received() == 0) || leg_.stream->stopped_listening();
}

void Relay::cut(Reason reason, Instant now) {
  if (!reply_done_) cut_by_ = reason;
  if (!reply_done_ && is_grpc_) explain_cut(reason);
  if (call_ != nullptr) call_->attempt_ended(leg_.attempt, {.reason = reason}, now);
}

}  // namespace ballast::sidecar
