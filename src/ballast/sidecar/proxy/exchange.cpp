#include "ballast/sidecar/proxy/exchange.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "ballast/sidecar/proxy/grpc.hpp"
#include "ballast/sidecar/queue/receipt.hpp"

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

Exchange::Exchange(Proxy& proxy, Route& route, http::ServerStream& caller, Fallback fallback, Gate* gate)
    : proxy_{proxy},
      caller_{caller},
      route_{route},
      arrived_{proxy.loop().now()},
      request_{.caller = caller,
               .door = proxy.dependency(),
               .inherited = {caller, proxy.dependency(), arrived_},
               .upload = {caller, route_.config.rules},
               .gate = gate,
               .is_grpc = grpc::is_call(caller.request())},
      fallback_{fallback} {
  if (gate != nullptr) gate->add_baggage(request_.inherited.baggage);
  if (has_two_tenants(request_.head(), route_)) {
    phase_ = Phase::answering;
    answer_with(two_tenants);
  } else {
    call(first_callee(), arrived_);
  }
}

std::optional<Instant> Exchange::advance(Instant now) {
  net::prefetch_around<0, sizeof(Exchange)>(this);
  while (phase_ != Phase::answering) {
    if (phase_ == Phase::calling) {
      if (!forwarding_->advance(now)) return forwarding_->next_wake();
      conclude_call(now);
    } else if (phase_ == Phase::queueing) {
      if (!queue(now)) return queueing_->next_wake();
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
  if (!due && proxy_.journal() != nullptr && request_.gate == nullptr) proxy_.journal()->note(entry(now));
  return due;
}

Callee Exchange::first_callee() const {
  const bool once = request_.gate != nullptr && request_.gate->allows_one_run();
  return {
      .proxy = &proxy_, .route = &route_, .handover = {.safety = once ? Safety::write : Safety::read_only}};
}

bool Exchange::may_fall_back(const Callee& callee) const {
  return fallback_ == Fallback::on && has_fallback(request_.head(), *callee.route, callee.handover);
}

void Exchange::call(const Callee& callee, Instant now) {
  if (callee.route->queue == nullptr || fallback_ == Fallback::off) [[likely]]
    return forward(callee, now);
  if (may_queue_at(callee, request_))
    queueing_ = Queueing::before_call(request_, proxy_.dependency(), callee, now);
  if (!queueing_) return forward(callee, now);
  phase_ = Phase::queueing;
}

void Exchange::forward(const Callee& callee, Instant now) {
  const auto& [proxy, route, handover] = callee;
  phase_ = Phase::calling;
  copyist_ = Copyist::of(request_, *route, proxy->dependency());
  forwarding_.emplace(*proxy, *route, request_, may_fall_back(callee), handover, now);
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
  if (ending.reason == Reason::cancelled || ending.reason == Reason::withheld) {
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
  } else if (may_fall_back(first_callee())) {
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
    case Fallbacks::Step::queue: {
      Ending failure = ending_;
      failure.retry_after = fallbacks_->last_failure().retry_after;
      queueing_ =
          std::make_unique<Queueing>(request_, proxy_.dependency(), fallbacks_->last_failed(), failure);
      phase_ = Phase::queueing;
      return true;
    }
    case Fallbacks::Step::stand_in: break;
    case Fallbacks::Step::exhausted: answer_from(fallbacks_->take_first_reply(), now); break;
  }
  phase_ = Phase::answering;
  return true;
}

bool Exchange::queue(Instant now) {
  const Queueing::Step step = queueing_->advance(now);
  if (step == Queueing::Step::answered) {
    const Queueing::Answer& answer = queueing_->answer();
    status_ = answer.status;
    reply_bytes_ = answer.bytes;
    own_reason_ = answer.refusal;
    if (fallbacks_ && answer.refusal.empty()) fallbacks_->answered(queued_kind, now);
    phase_ = Phase::answering;
  } else if (step == Queueing::Step::declined && queueing_->follows_failure()) {
    if (queueing_->may_have_it()) ending_.executed = Executed::maybe;
    phase_ = Phase::falling_back;
  } else if (step == Queueing::Step::declined) {
    forward(queueing_->callee(), now);
  }
  return step != Queueing::Step::wait;
}

/// A healthy reply is copied before it is marked: to the dependency that gave it, it is not degraded.
void Exchange::accept(http::Head& reply, Instant now) {
  const Callee callee = fallbacks_ ? fallbacks_->callee() : first_callee();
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
    answer_with(problem_for(ending_.reason, reply.failure.get()));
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
  status_ = grpc::status_of(reply);
  if (ending_.attempts == 1 && !proxy_.dependency().is_inbound()) return;
  for (http::Field& field : reply.fields) {
    if (field.known == http::Known::ballast_executed) field.value = name_of(Executed::maybe);
  }
}

JournalEntry Exchange::entry(Instant now) const {
  const StandIn* reply = stand_in();
  Reason reason = ending_.reason;
  unsigned status = status_;
  std::uint64_t reply_bytes = reply_bytes_;
  if (relay_) {
    if (const auto last = relay_->status_in_trailers(); last && *last != status)
      reason = context::reason_for(status = *last);
    reason = relay_->cut_by().value_or(reason);
    reply_bytes = relay_->reply_bytes();
  } else if (reply != nullptr) {
    if (!reply->is_whole()) reason = Reason::cancelled;
    status = reply->status();
    reply_bytes = reply->bytes_sent();
  }
  const std::string_view kind = fallbacks_ ? fallbacks_->kind() : std::string_view{};
  return {.dependency = proxy_.dependency().config().name,
          .route = route_.config.match,
          .request = &caller_.request(),
          .status = status,
          .reason = own_reason_.empty() ? name_of(reason) : own_reason_,
          .executed = ending_.executed,
          .attempts = ending_.attempts,
          .endpoint = endpoint_,
          .degraded = queueing_ && queueing_->answer().status == 202 ? queued_kind : kind,
          .took = between(arrived_, now),
          .request_bytes = request_.upload.received(),
          .reply_bytes = reply_bytes,
          .trail = request_.trail};
}

}  // namespace ballast::sidecar
