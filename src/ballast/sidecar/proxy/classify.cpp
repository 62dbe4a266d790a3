#include "ballast/sidecar/proxy/classify.hpp"

#include "ballast/context/replies.hpp"
#include "ballast/sidecar/proxy/grpc.hpp"

namespace ballast::sidecar {

bool is_read(const http::Head& request, const config::Route& route) {
  return config::is_read(request.method, route);
}

Safety safety_of(const http::Head& request, const config::Route& route) {
  if (request.length.value_or(0) > route.rules.replay_limit) return Safety::write;  // it cannot be sent again
  const bool key_counts = route.rules.idempotent == config::Idempotent::keyed &&
                          !request.value_of(http::Known::idempotency_key).empty();
  return config::safety_of(request.method, key_counts, route);
}

Outcome outcome_of(const http::Head& reply, const config::Rules& rules) {
  const unsigned status = grpc::status_of(reply);
  if (status < 400) return Outcome::success();
  return context::outcome_of(
      {.status = status,
       .reason = reply.value_of(http::Known::ballast_reason),
       .executed = reply.value_of(http::Known::ballast_executed),
       .replayed = reply.value_of(context::replayed_field),
       .retry_after = reply.value_of(http::Known::retry_after),
       .date = reply.value_of("Date"),
       .pushback = grpc::pushback_in(reply)},
      {.retry_statuses = rules.retry_statuses, .keyed = rules.idempotent == config::Idempotent::keyed},
      std::chrono::system_clock::now());
}

Outcome outcome_of(const http::ClientStream& stream) {
  using State = http::ClientStream::State;
  if (stream.state() == State::out_of_resources) return Outcome::refused(Reason::out_of_resources);
  const bool may_have_run = stream.has_sent() && stream.state() != State::unreachable;
  Outcome outcome = may_have_run ? Outcome::connection_lost() : Outcome::never_sent();
  outcome.stale_connection = stream.state() == State::stale;
  return outcome;
}

bool is_tie_lost(const http::Head& reply) {
  return context::is_tie_lost(
      {.status = grpc::status_of(reply), .reason = reply.value_of(http::Known::ballast_reason)});
}

bool is_event_stream(const http::Head& reply) {
  const http::Field* type = reply.length ? nullptr : reply.find(http::Known::content_type);
  if (type == nullptr) return false;
  std::string_view value = type->value;
  return http::same_token(pop_member(value, ';'), "text/event-stream");
}

}  // namespace ballast::sidecar
