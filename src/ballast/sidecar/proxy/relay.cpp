#include "ballast/sidecar/proxy/relay.hpp"

#include <algorithm>

#include "ballast/sidecar/proxy/classify.hpp"

namespace ballast::sidecar {

Relay::Relay(Leg leg, Request& request, Call* call, Copyist* copyist, Duration idle_timeout, Instant now)
    : leg_{std::move(leg)},
      caller_{request.caller},
      upload_{request.upload},
      call_{call},
      copyist_{copyist},
      idle_timeout_{idle_timeout},
      callers_deadline_{request.inherited.stated_deadline},
      last_progress_{now},
      body_withheld_{caller_.awaits_continue()} {
  leg_.stream->flush();
  caller_.respond(*leg_.reply, {});
  if (call_ != nullptr && is_event_stream(*leg_.reply)) call_->become_stream(now);
}

std::optional<Instant> Relay::advance(Instant now) {
  if (!reply_done_ && caller_.caller_left()) {
    cut(Reason::cancelled, now);
  } else if (pass_request(now) && pass_reply(now) && !(reply_done_ && request_is_over())) {
    const Instant limit = std::min(after(last_progress_, idle_timeout_), callers_deadline_);
    if (now < limit) {
      if (call_ == nullptr) return limit;
      static_cast<void>(call_->next(now));
      return std::min(limit, call_->next_wake());
    }
    const bool waiting_for_caller = caller_.congested() || (!leg_.upload.done && !leg_.stream->congested());
    cut(waiting_for_caller || now >= callers_deadline_ ? Reason::cancelled : Reason::timeout, now);
  }
  return std::nullopt;
}

bool Relay::pass_request(Instant now) {
  if (leg_.upload.done) return true;
  const std::uint64_t before = leg_.upload.sent;
  if (upload_.pump(*leg_.stream, leg_.upload, now) == Upload::Status::broken) {
    cut(Reason::cancelled, now);
    return false;
  }
  leg_.stream->flush();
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
      case http::Piece::Kind::end:
        caller_.finish(piece.trailers);
        if (copyist_ != nullptr) copyist_->end(piece.trailers);
        if (call_ != nullptr) call_->attempt_ended(leg_.attempt, Outcome::success(), now);
        reply_done_ = true;
        break;
    }
  }
  return true;
}

/// An endpoint may accept a request before it has read it all, and go on reading. One that has turned the
/// request down wants no more of it.
bool Relay::request_is_over() const {
  return (leg_.upload.done && !leg_.stream->congested()) || leg_.reply->status >= 300 ||
         (body_withheld_ && upload_.received() == 0) || leg_.stream->stopped_listening();
}

void Relay::cut(Reason reason, Instant now) {
  if (!reply_done_) cut_by_ = reason;
  if (call_ != nullptr) call_->attempt_ended(leg_.attempt, {.reason = reason}, now);
}

}  // namespace ballast::sidecar
