#include "ballast/sidecar/proxy/exchange.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace ballast::sidecar {

namespace {

struct ExchangeMemory {
  static constexpr std::size_t spares = 512;

  static void clear() {}

  alignas(Exchange) std::array<std::byte, sizeof(Exchange)> bytes;
};

}  // namespace

[[gnu::noinline]] void* Exchange::operator new(std::size_t /*size*/) {
  return net::Recycler<ExchangeMemory>::take().release();
}

[[gnu::noinline]] void Exchange::operator delete(void* memory) {
  net::Recycler<ExchangeMemory>{}(static_cast<ExchangeMemory*>(memory));
}

Exchange::Exchange(Proxy& proxy, http::ServerStream& caller)
    : proxy_{proxy},
      caller_{caller},
      route_{proxy.dependency().route_for(caller.request().method, caller.request().target)},
      arrived_{proxy.loop().now()},
      request_{.caller = caller,
               .inherited = {caller, proxy.dependency(), arrived_},
               .upload = {caller, route_.config.rules}} {
  if (has_two_tenants(request_.head(), route_)) {
    phase_ = Phase::answering;
    answer_with(two_tenants);
  } else {
    call(first_callee(), arrived_);
  }
}

std::optional<Instant> Exchange::advance(Instant now) {
  while (phase_ != Phase::answering) {
    if (phase_ == Phase::calling) {
      if (!forwarding_->advance(now)) return forwarding_->next_wake();
      conclude_call(now);
    } else if (!fall_back(now)) {
      return fallbacks_->next_wake();
    }
  }
  std::optional<Instant> due;
  if (relay_) {
    due = relay_->advance(now);
  } else if (StandIn* reply = stand_in()) {
    due = reply->advance(route_.config.rules.idle_timeout, now);
  }
  if (!due && proxy_.journal() != nullptr) note(now);
  return due;
}

void Exchange::call(const Fallbacks::Callee& callee, Instant now) {
  const auto& [proxy, route, handover] = callee;
  phase_ = Phase::calling;
  copyist_ = Copyist::of(request_, *route, proxy->dependency());
  forwarding_.emplace(*proxy, *route, request_, has_fallback(request_.head(), *route, handover), handover,
                      now);
}

void Exchange::conclude_call(Instant now) {
  const Ending& ending = forwarding_->call().ending();
  const bool first_to_run = ending.executed > ending_.executed;
  if (fallbacks_) {
    ending_.attempts += ending.attempts;
    ending_.executed = std::max(ending_.executed, ending.executed);
  } else {
    ending_ = ending;
  }
  if (ending.attempts > 0) endpoint_ = forwarding_->endpoint();
  phase_ = Phase::answering;
  if (ending.reason == Reason::cancelled) {
    ending_.reason = ending.reason;
    if (const Problem* problem = forwarding_->cancellation()) answer_with(*problem);
    return;
  }

  LastReply reply = forwarding_->take_reply();
  if (is_healthy(ending.reason) && reply.leg) {
    accept(*reply.leg.reply, now);
    return answer_from(std::move(reply), now);
  }
  copyist_.reset();
  if (fallbacks_) {
    // To report the first refusal would invite the caller to send again what may have run.
    if (first_to_run) {
      ending_.reason = ending.reason;
      ending_.retry_after = ending.retry_after;
      fallbacks_->replace_first_reply(std::move(reply));
    }
    fallbacks_->call_failed(ending);
  } else if (has_fallback(request_.head(), route_, {})) {
    fallbacks_ = std::make_unique<Fallbacks>(request_, first_callee(), ending, std::move(reply));
  } else {
    return answer_from(std::move(reply), now);
  }
  forwarding_.reset();  // a fallback holds no permit
  phase_ = Phase::falling_back;
}

bool Exchange::fall_back(Instant now) {
  switch (fallbacks_->next(ending_, now)) {
    case Fallbacks::Step::wait: return false;
    case Fallbacks::Step::call: call(fallbacks_->callee(), now); return true;
    case Fallbacks::Step::stand_in: break;
    case Fallbacks::Step::exhausted: answer_from(fallbacks_->take_first_reply(), now); break;
  }
  phase_ = Phase::answering;
  return true;
}

/// A healthy reply is copied before it is marked: to the dependency that gave it, it is not degraded.
void Exchange::accept(http::Head& reply, Instant now) {
  const Fallbacks::Callee callee = fallbacks_ ? fallbacks_->callee() : first_callee();
  invalidate_copies(request_.head(), reply, *callee.route, callee.proxy->dependency());
  if (copyist_) copyist_->begin(reply, now);
  if (fallbacks_) fallbacks_->call_answered(reply, ending_, now);
}

void Exchange::answer_from(LastReply reply, Instant now) {
  if (reply.leg) {
    const Route& route = fallbacks_ && forwarding_ ? *fallbacks_->callee().route : route_;
    pass_on(*reply.leg.reply);
    relay_.emplace(std::move(reply.leg), request_, forwarding_ ? &forwarding_->call() : nullptr,
                   copyist_.get(), route.config.rules.idle_timeout, now);
  } else if (reply.earlier && ending_.reason != Reason::timeout) {
    pass_on(*reply.earlier->head);
    caller_.respond(*reply.earlier->head, {});
    caller_.write(reply.earlier->body);
    caller_.finish({});
    reply_bytes_ = reply.earlier->body.size();
  } else {
    answer_with(problem_for(ending_.reason));
  }
}

void Exchange::answer_with(const Problem& problem) {
  status_ = problem.status;
  own_reason_ = problem.reason;
  reply_bytes_ = report(caller_, problem, ending_.executed, ending_.retry_after);
}

/// A reply may say that its request never ran. That is not true of ours if another attempt may have run,
/// nor if the service behind `inbound` only copied the field from a call of its own.
void Exchange::pass_on(http::Head& reply) {
  status_ = reply.status;
  if (ending_.attempts == 1 && !proxy_.dependency().is_inbound()) return;
  for (http::Field& field : reply.fields) {
    if (field.known == http::Known::ballast_executed) field.value = name_of(Executed::maybe);
  }
}

void Exchange::note(Instant now) {
  Reason reason = ending_.reason;
  if (relay_) {
    reason = relay_->cut_by().value_or(reason);
    reply_bytes_ = relay_->reply_bytes();
  } else if (const StandIn* reply = stand_in()) {
    if (!reply->is_whole()) reason = Reason::cancelled;
    status_ = reply->status();
    reply_bytes_ = reply->bytes_sent();
  }
  proxy_.journal()->note({.dependency = proxy_.dependency().config().name,
                          .route = route_.config.match,
                          .request = &caller_.request(),
                          .status = status_,
                          .reason = own_reason_.empty() ? name_of(reason) : own_reason_,
                          .executed = ending_.executed,
                          .attempts = ending_.attempts,
                          .endpoint = endpoint_,
                          .degraded = fallbacks_ ? fallbacks_->kind() : std::string_view{},
                          .took = between(arrived_, now),
                          .request_bytes = request_.upload.received(),
                          .reply_bytes = reply_bytes_});
}

}  // namespace ballast::sidecar
