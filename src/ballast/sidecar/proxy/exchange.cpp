#include "ballast/sidecar/proxy/exchange.hpp"

#include <algorithm>
#include <vector>

#include "ballast/core/fallback.hpp"
#include "ballast/sidecar/proxy/classify.hpp"

namespace ballast::sidecar {

Exchange::Exchange(Proxy& proxy, http::ServerStream& caller)
    : proxy_{proxy},
      caller_{caller},
      route_{proxy.dependency().route_for(caller.request().method, caller.request().target)},
      arrived_{proxy.loop().now()},
      request_{.caller = caller,
               .inherited = {caller, proxy.dependency(), arrived_},
               .upload = {caller, route_.config.rules}},
      forwarding_{proxy, route_, request_, has_fallback(), arrived_} {}

std::optional<Instant> Exchange::advance(Instant now) {
  if (!relay_) {
    if (!forwarding_.advance(now)) return forwarding_.next_wake();
    answer(now);
  }
  if (relay_) {
    if (const std::optional<Instant> due = relay_->advance(now)) return due;
  }
  if (proxy_.journal() != nullptr) note(now);
  return std::nullopt;
}

void Exchange::answer(Instant now) {
  const Ending& ending = forwarding_.call().ending();
  if (ending.reason == Reason::cancelled) {
    if (const Problem* problem = forwarding_.cancellation()) answer_with(*problem);
    return;
  }
  if (!is_healthy(ending.reason) && fall_back(now)) return;

  if (Leg leg = forwarding_.take_answer()) {
    pass_on(*leg.reply);
    relay_.emplace(std::move(leg), http::Fields{}, request_, forwarding_.call(),
                   route_.config.rules.idle_timeout, now);
  } else if (const auto& earlier = forwarding_.earlier_reply(); earlier && ending.reason != Reason::timeout) {
    pass_on(*earlier->head);
    caller_.respond(*earlier->head, {});
    caller_.write(earlier->body);
    caller_.finish({});
  } else {
    answer_with(problem_for(ending.reason));
  }
}

Substitute Exchange::substitute() const {
  return route_.config.own_fallback ? Substitute::chosen_answer : Substitute::answer;
}

Safety Exchange::fallback_safety() const {
  return is_read(caller_.request(), route_.config) ? Safety::read_only : Safety::write;
}

bool Exchange::has_fallback() const {
  return !route_.config.rules.fallback.empty() &&
         may_fall_back({.reason = Reason::fallback_forced}, fallback_safety(), substitute());
}

bool Exchange::fall_back(Instant now) {
  const Ending& ending = forwarding_.call().ending();
  const std::vector<config::Fallback>& fallbacks = route_.config.rules.fallback;
  if (fallbacks.empty() || !route_.pipeline.may_fall_back(ending, fallback_safety(), substitute(), now))
    return false;
  answer_from(std::get<config::StaticReply>(fallbacks.front()));
  route_.pipeline.fell_back(ending.reason, now);
  return true;
}

void Exchange::answer_from(const config::StaticReply& reply) {
  const Ending& ending = forwarding_.call().ending();
  status_ = reply.status;
  degraded_ = "static";
  std::vector<http::Field> fields;
  fields.reserve(reply.headers.size() + 4);
  for (const auto& [name, value] : reply.headers) fields.push_back({.name = name, .value = value});
  // A cache would go on serving it after the dependency is back.
  if (std::ranges::none_of(fields,
                           [](const auto& field) { return http::same_token(field.name, "Cache-Control"); })) {
    fields.push_back({.name = "Cache-Control", .value = "no-store"});
  }
  fields.push_back({.name = "Ballast-Degraded", .value = degraded_});
  fields.push_back({.name = "Ballast-Reason", .value = name_of(ending.reason)});
  fields.push_back({.name = "Ballast-Executed", .value = name_of(ending.executed)});
  http::answer(caller_, reply.status, fields, reply.body);
}

void Exchange::answer_with(const Problem& problem) {
  const Ending& ending = forwarding_.call().ending();
  status_ = problem.status;
  own_reason_ = problem.reason;
  report(caller_, problem, ending.executed, ending.retry_after);
}

/// A reply may say that its request never ran. That is not true of ours if an earlier attempt may have run,
/// nor if the service behind `inbound` only copied the field from a call of its own.
void Exchange::pass_on(http::Head& reply) {
  status_ = reply.status;
  if (forwarding_.call().ending().attempts == 1 && !proxy_.dependency().is_inbound()) return;
  for (http::Field& field : reply.fields) {
    if (field.known == http::Known::ballast_executed) field.value = name_of(Executed::maybe);
  }
}

void Exchange::note(Instant now) {
  const Ending& ending = forwarding_.call().ending();
  const Reason reason = relay_ ? relay_->cut_by().value_or(ending.reason) : ending.reason;
  proxy_.journal()->note({.dependency = proxy_.dependency().config().name,
                          .route = route_.config.match,
                          .request = &caller_.request(),
                          .status = status_,
                          .reason = own_reason_.empty() ? name_of(reason) : own_reason_,
                          .executed = ending.executed,
                          .attempts = ending.attempts,
                          .endpoint = forwarding_.endpoint(),
                          .degraded = degraded_,
                          .took = between(arrived_, now),
                          .request_bytes = request_.upload.received(),
                          .reply_bytes = relay_ ? relay_->reply_bytes() : 0});
}

}  // namespace ballast::sidecar
