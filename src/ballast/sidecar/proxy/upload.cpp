#include "ballast/sidecar/proxy/upload.hpp"

#include <algorithm>

#include "ballast/sidecar/hops/callers.hpp"
#include "ballast/sidecar/proxy/grpc.hpp"

namespace ballast::sidecar {
namespace {

/// Many servers ignore Expect. After this long without their 100 Continue, the caller gets ours.
constexpr Duration continue_after = std::chrono::milliseconds{250};

}  // namespace

Upload::Status Upload::pump(http::ClientStream& endpoint, Cursor& cursor, Instant now) {
  if (cursor.done) return Status::done;
  if (cursor.sent < received_) {
    if (!can_replay()) return Status::left_behind;
    endpoint.write(std::string_view{kept_}.substr(cursor.sent));
  }
  cursor.sent = received_;

  while (!ended_) {
    if (endpoint.congested() || endpoint.stopped_listening()) {
      stop_waiting(now);
      return Status::blocked;
    }
    const auto data = receive(now);
    if (!data) return data.error();
    endpoint.write(*data);
    cursor.sent = received_;
  }
  finish(endpoint);
  cursor.done = true;
  return Status::done;
}

Upload::Status Upload::gather(Instant now) {
  while (!ended_) {
    if (!can_replay() || caller_.request().length.value_or(0) > limit_) return Status::blocked;
    if (const auto data = receive(now); !data) return data.error();
  }
  return Status::done;
}

std::expected<std::string_view, Upload::Status> Upload::receive(Instant now) {
  const http::Piece piece = caller_.read();
  if (piece.kind == http::Piece::Kind::pending) return std::unexpected{wait_for_caller(now)};
  stop_waiting(now);
  if (piece.kind == http::Piece::Kind::broken) return std::unexpected{Status::broken};
  ended_ = piece.kind == http::Piece::Kind::end;
  // Some servers merge trailers into the head, where these would be believed.
  for (const http::Field& field : piece.trailers) {
    if (http::recognise(field.name) == http::Known::other && !tells_of_the_client(field))
      trailers_.emplace_back(field.name, field.value);
  }
  keep(piece.data);
  return piece.data;
}

void Upload::keep(std::string_view data) {
  const std::uint64_t whole = caller_.request().length.value_or(received_ + data.size());
  if (can_replay() && whole <= limit_) {
    kept_.append(data);
  } else if (!kept_.empty()) {
    std::string{}.swap(kept_);
  }
  received_ += data.size();
}

void Upload::finish(http::ClientStream& endpoint) const {
  std::vector<http::Field> trailers;
  trailers.reserve(trailers_.size());
  for (const auto& [name, value] : trailers_) trailers.push_back({.name = name, .value = value});
  endpoint.finish(trailers);
}

void Upload::invite() {
  if (!caller_.awaits_continue()) return;
  http::Head go_ahead;
  go_ahead.status = 100;
  go_ahead.phrase = "Continue";
  caller_.inform(go_ahead);
}

Upload::Status Upload::wait_for_caller(Instant now) {
  starved_since_ = std::min(starved_since_, now);
  if (now >= after(starved_since_, continue_after)) invite();
  return now >= patience_ends() ? Status::too_slow : Status::starved;
}

void Upload::stop_waiting(Instant now) { waited_ += between(std::exchange(starved_since_, never), now); }

Instant Upload::patience_ends() const {
  const double earned_seconds = static_cast<double>(received_) / static_cast<double>(rules_.min_body_rate);
  const bool may_pause =
      rules_.min_body_rate == 0 || rules_.streaming.value_or(grpc::is_call(caller_.request()));
  const Duration earned = may_pause ? forever : scaled(std::chrono::seconds{1}, earned_seconds);
  const Duration behind = waited_ - std::min(waited_, earned);
  return after(starved_since_, rules_.idle_timeout - behind);
}

Instant Upload::wake_while_starved() const {
  return std::min(patience_ends(), caller_.awaits_continue() ? after(starved_since_, continue_after) : never);
}

}  // namespace ballast::sidecar
