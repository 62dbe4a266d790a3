#include "ballast/sidecar/proxy/classify.hpp"

#include <algorithm>

#include "ballast/context/tie.hpp"
#include "ballast/http/retry_after.hpp"
#include "ballast/sidecar/fields.hpp"
#include "ballast/sidecar/proxy/grpc.hpp"
#include "ballast/sidecar/proxy/problem.hpp"

namespace ballast::sidecar {
namespace {

bool is_safe_method(std::string_view method) {
  return method == "GET" || method == "HEAD" || method == "OPTIONS" || method == "TRACE";
}

}  // namespace

bool is_read(const http::Head& request, const config::Route& route) {
  return route.read_only ? *route.read_only : is_safe_method(request.method);
}

bool is_idempotent(std::string_view method, bool has_key, const config::Rules& rules) {
  using config::Idempotent;
  const Idempotent rule = rules.idempotent;
  if (rule == Idempotent::never) return false;
  return rule == Idempotent::always || (rule == Idempotent::keyed && has_key) || method == "PUT" ||
         method == "DELETE";
}

Safety safety_of(const http::Head& request, const config::Route& route) {
  using config::Idempotent;
  const Idempotent rule = route.rules.idempotent;
  if (request.length.value_or(0) > route.rules.replay_limit) return Safety::write;  // it cannot be sent again
  if (rule == Idempotent::never && !route.read_only.value_or(false)) return Safety::write;
  // Even a read is not hedged with a key, since the copy would only be told that the first is in progress.
  if (rule == Idempotent::keyed && !request.value_of(http::Known::idempotency_key).empty())
    return Safety::idempotent;
  if (is_read(request, route)) return Safety::read_only;
  return is_idempotent(request.method, false, route.rules) ? Safety::idempotent : Safety::write;
}

Reason reason_for(unsigned status) {
  if (status >= 500) return status == 504 ? Reason::timeout : Reason::failed;
  if (status >= 400) return status == 429 ? Reason::overloaded : Reason::caller_fault;
  return Reason::ok;
}

Outcome outcome_of(const http::Head& reply, const config::Rules& rules) {
  const unsigned status = grpc::status_of(reply);
  if (status < 400) return Outcome::success();
  // It would be the same again, and says nothing of how the dependency is now.
  if (reply.value_of(replayed_field) == "true") return Outcome::caller_fault();
  const std::string_view reason = reply.value_of(http::Known::ballast_reason);
  if (reason == key_in_progress.reason && rules.idempotent == config::Idempotent::keyed)
    return Outcome::in_progress();

  const bool listed = std::ranges::find(rules.retry_statuses, status) != rules.retry_statuses.end();
  Outcome outcome{.reason = reason_for(status), .transient = listed};
  // A sidecar that sheds one priority or tenant is not failing, and must not open the breaker for the rest.
  if (reason == name_of(Reason::bulkhead_full)) outcome.reason = Reason::overloaded;
  outcome.turned_away =
      !reason.empty() && reply.value_of(http::Known::ballast_executed) == name_of(Executed::no);
  if (!listed) return outcome;
  if (const std::optional<Duration> pushback = grpc::pushback_in(reply)) {
    outcome.transient = *pushback != forever;
    if (outcome.transient) outcome.retry_after = *pushback;
  } else if (const http::Field* wait = reply.find(http::Known::retry_after)) {
    outcome.retry_after = http::parse_retry_after(wait->value, std::chrono::system_clock::now());
  }
  return outcome;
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
  return grpc::status_of(reply) == 409 && reply.value_of(http::Known::ballast_reason) == context::tie_lost;
}

bool is_event_stream(const http::Head& reply) {
  const http::Field* type = reply.length ? nullptr : reply.find(http::Known::content_type);
  if (type == nullptr) return false;
  std::string_view value = type->value;
  return http::same_token(pop_member(value, ';'), "text/event-stream");
}

}  // namespace ballast::sidecar
