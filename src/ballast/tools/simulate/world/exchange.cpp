#include "ballast/tools/simulate/world/exchange.hpp"

#include <chrono>

#include "ballast/config/meaning.hpp"
#include "ballast/context/replies.hpp"
#include "ballast/context/tie.hpp"
#include "ballast/tools/simulate/world/world.hpp"

namespace ballast::tools::simulate {
namespace {

constexpr Reply tie_lost{.status = 409, .reason = Reason::cancelled, .executed = Executed::no};

Outcome outcome_of(const Reply& reply, const config::Rules& rules) {
  if (reply.is_good()) return Outcome::success();
  if (reply.status == 0)
    return reply.reason == Reason::unreachable ? Outcome::never_sent() : Outcome::connection_lost();
  if (reply.reason == tie_lost.reason) return Outcome::tie_lost();
  Outcome outcome = context::outcome_of({.status = reply.status,
                                         .reason = reply.reason == Reason::ok ? "" : name_of(reply.reason),
                                         .executed = name_of(reply.executed)},
                                        {.retry_statuses = rules.retry_statuses}, {});
  if (outcome.transient) outcome.retry_after = reply.retry_after;
  return outcome;
}

Trip::Tied tied_as(const AttemptPlan& plan) {
  if (!plan.is_tied()) return Trip::Tied::no;
  return plan.role == AttemptPlan::Role::tie_leader ? Trip::Tied::leader : Trip::Tied::follower;
}

}  // namespace

Exchange::Exchange(World& world, Trip& asked)
    : Party{world.agenda},
      world_{world},
      asked_{asked},
      deadline_{std::min(after(world.now, asked.baggage.left), asked.baggage.ticket)} {
  asked.answerer = this;
}

void Exchange::begin() {
  const Hop& hop = first_hop();
  is_tied_ = asked_.tied != Trip::Tied::no && !hop.link->config->peers.empty();
  call({.hop = &hop, .safety = hop.safety, .reads = hop.reads, .retries = asked_.baggage.retries});
  if (is_tied_ && asked_.tied == Trip::Tied::follower) return set(world_.now + context::followers_handicap);
  advance();
}

void Exchange::wake() noexcept { set(world_.now); }

void Exchange::hear_reply(Trip& trip) {
  report(trip.tag, trip.reply);
  attempts_.at(trip.tag).reset();
  advance();
}

void Exchange::hear_caller_left() {
  call_->cancel(world_.now);
  advance();
}

void Exchange::hear_twin_started() {
  if (is_tied_) hear_caller_left();
}

Trip* Exchange::twin_of(const Trip& trip) { return attempts_.at(1 - trip.tag).get(); }

CallTerms Exchange::terms() const {
  const bool trusted = first_hop().trusts_callers;
  const Priority claimed = asked_.baggage.priority;
  return {.safety = callee_.safety,
          .priority = trusted ? claimed : std::min(claimed, Priority::normal),
          .retries = callee_.retries,
          .trusts_retries = trusted,
          .may_overlap = true,
          .has_fallback = !callee_.hop->fallbacks.empty() &&
                          config::has_fallback(callee_.safety, callee_.reads, *callee_.hop->route),
          .deadline = deadline_,
          .tenant = asked_.origin.tenant};
}

void Exchange::call(const Callee& callee) {
  callee_ = callee;
  last_replier_ = 0;
  call_.emplace(asked_.replica->pipeline(callee.hop->pipeline), terms(), static_cast<Waker&>(*this),
                world_.now, world_.random.bits());
}

void Exchange::advance() {
  while (true) {
    const auto [kind, slot] = call_->next(world_.now);
    switch (kind) {
      case Action::Kind::wait: return set(std::max(call_->next_wake(), world_.now));
      case Action::Kind::finish: return conclude();
      case Action::Kind::start_attempt: start_attempt(slot); break;
      case Action::Kind::cancel_attempt: attempts_.at(slot).reset(); break;
    }
  }
}

void Exchange::start_attempt(std::size_t slot) {
  const AttemptPlan& plan = call_->plan(slot);
  const Link& link = *callee_.hop->link;
  const bool crosses_hosts = link.spread != Link::Spread::own_replica;
  Replica& replica = world_.replica_behind(link, plan.endpoint, *asked_.replica);
  if (crosses_hosts && replica.state() == State::unreachable) return call_->connecting(plan.number);
  if (std::exchange(is_tied_, false) && asked_.asker != nullptr) {
    if (Trip* twin = asked_.asker->twin_of(asked_)) world_.network.tell_twin_started(*twin);
  }
  Trip& trip = *(attempts_.at(slot) = world_.network.send(*this, *callee_.hop->next, replica, crosses_hosts));
  trip.origin = asked_.origin;
  trip.tag = static_cast<std::uint32_t>(slot);
  trip.tied = tied_as(plan);
  if (callee_.hop->route->rules.propagate) trip.baggage = baggage_for(plan);
}

/// The service behind `inbound` is told to leave the reserve for its own work, and gets a ticket.
Baggage Exchange::baggage_for(const AttemptPlan& plan) const {
  const bool is_inbound = callee_.hop->link->is_inbound;
  const Duration reserve = callee_.hop->route->rules.policy.reserve;
  const Instant deadline = is_inbound ? with_reserve(plan.deadline, reserve, world_.now) : plan.deadline;
  Baggage baggage{
      .ticket = is_inbound ? deadline : never, .retries = plan.retries_lent, .priority = call_->priority()};
  if (deadline != never)
    baggage.left = std::chrono::ceil<std::chrono::milliseconds>(between(world_.now, deadline));
  return baggage;
}

void Exchange::report(std::size_t slot, const Reply& reply) {
  const std::uint32_t attempt = call_->plan(slot).number;
  const Outcome outcome = outcome_of(reply, callee_.hop->route->rules);
  if (reply.status != 0 && outcome.reason != Reason::cancelled) {
    last_reply_ = reply;
    last_replier_ = attempt;
  }
  if (reply.degraded && attempts_.at(1 - slot))  // the other copy may do better
    return call_->attempt_ended(attempt, {.reason = Reason::overloaded}, world_.now);
  if (reply.degraded && is_healthy(outcome.reason) && !outcome.transient)
    call_->committed(attempt, outcome.reason, world_.now, Quality::degraded);
  call_->attempt_ended(attempt, outcome, world_.now);
}

void Exchange::conclude() {
  const Ending& ending = call_->ending();
  if (ending.reason == Reason::cancelled) return end(tie_lost);  // unless it was tied, nobody is listening
  const Reply reply = reply_of_call();
  if (is_healthy(ending.reason)) {
    if (reply.is_good() && !reply.degraded) note_good_reply(asked_, callee_, world_.now);
    return end(fallbacks_ ? fallbacks_->answered(reply, world_.now) : reply);
  }
  if (!fallbacks_ && callee_.hop->fallbacks.empty()) return end(reply);

  if (!fallbacks_) fallbacks_ = std::make_unique<Fallbacks>(asked_, deadline_);
  fallbacks_->call_failed(callee_, terms(), ending, reply);
  const std::variant<Reply, Callee> step = fallbacks_->next(world_.now);
  if (const Reply* answer = std::get_if<Reply>(&step)) return end(*answer);
  call(std::get<Callee>(step));
  advance();
}

/// The dependency's last reply as it was, or else Ballast's own.
Reply Exchange::reply_of_call() const {
  const Ending& ending = call_->ending();
  if (last_replier_ == 0 || (last_replier_ != ending.decided_by && ending.reason == Reason::timeout)) {
    return {
        .status = context::status_for(ending.reason),
        .reason = ending.reason,
        .executed = ending.executed,
        .retry_after = std::chrono::ceil<std::chrono::seconds>(std::min(ending.retry_after, forever / 2))};
  }
  Reply reply = last_reply_;
  if (ending.attempts > 1) reply.executed = Executed::maybe;
  return reply;
}

void Exchange::end(const Reply& reply) {
  world_.network.answer(asked_, reply);
  world_.exchanges.end(*this);
}

}  // namespace ballast::tools::simulate
