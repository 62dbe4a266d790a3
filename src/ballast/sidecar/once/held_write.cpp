#include "ballast/sidecar/once/held_write.hpp"

#include "ballast/sidecar/fields.hpp"

namespace ballast::sidecar {
namespace {

constexpr http::Field unguarded_mark{.name = unguarded_field, .value = store_unavailable.problem.reason};
/// If a shorter wait for the store uses up a caller's time, the store is not to blame.
constexpr Duration slow_store = std::chrono::milliseconds{750};

}  // namespace

HeldWrite::HeldWrite(Proxy& proxy, Route& route, Fallback fallback, const Respondent& respondent,
                     Intake intake)
    : use_{proxy.use()},
      proxy_{proxy},
      route_{route},
      fallback_{fallback},
      intake_{std::move(intake)},
      peer_{respondent.caller().peer()},
      accepts_trailers_{respondent.caller().request().accepts_trailers},
      is_http10_{respondent.caller().request().is_http10},
      is_http2_{respondent.caller().request().is_http2},
      origin_{respondent.caller().request().origin},
      respondent_{respondent},
      driver_{&respondent.caller()},
      looking_{proxy.loop(), *this},
      storing_{proxy.loop(), *this},
      freeing_{proxy.loop(), *this} {
  if (const net::Certificate* certificate = respondent.caller().certificate()) certificate_ = *certificate;
  begin();
}

void HeldWrite::begin() {
  const config::Rules& rules = route_.config.rules;
  guard_.reset();
  errand_.emplace(static_cast<net::Watcher&>(*this), intake_.request, peer_, rules.idempotency.max_body);
  errand_->request().accepts_trailers |= accepts_trailers_;
  errand_->request().is_http10 = is_http10_;
  errand_->request().is_http2 = is_http2_;
  errand_->request().origin = origin_;
  if (certificate_) errand_->present(*certificate_);
  guard_.emplace(proxy_, rules, intake_.terms, *errand_, intake_.deadline);
  exchange_.emplace(proxy_, route_, *errand_, fallback_, &*guard_);
  phase_ = Phase::running;
  waits_for_key_ = false;
}

std::optional<Instant> HeldWrite::advance(Instant now) {
  if (phase_ != Phase::flushing && respondent_ && respondent_->caller().caller_left()) lose_caller(now);
  std::optional<Instant> due;
  while (!due) {
    switch (phase_) {
      case Phase::running: due = run(now); break;
      case Phase::looking: due = look(now); break;
      case Phase::storing: due = await_storing(); break;
      case Phase::freeing: due = await_freeing(); break;
      case Phase::passing: return pass(now);
      case Phase::flushing:
        return respondent_->caller().congested() && now < flushed_by_ ? std::optional{flushed_by_}
                                                                      : std::nullopt;
      case Phase::done: return std::nullopt;
    }
    if (!respondent_ && !runs_on()) end();
  }
  if (!respondent_) return due;
  if (now < intake_.deadline) return std::min(*due, intake_.deadline);
  lose_caller(now);
  return runs_on() ? due : std::nullopt;
}

void HeldWrite::detach(net::Watcher& driver) {
  respondent_.reset();
  driver_ = &driver;
}

std::optional<Instant> HeldWrite::run(Instant now) {
  std::optional<Instant> due = advance_exchange(now);
  // The call's deadline covers only the head of the reply.
  if (due && now >= guard_->runs_until().value_or(never)) {
    errand_->abandon();
    due = advance_exchange(now);
  }
  if (due && !errand_->congested()) return std::min(*due, guard_->runs_until().value_or(never));
  settle(now);
  return std::nullopt;
}

/// An exchange that has ended is let go of at once, with its permit.
std::optional<Instant> HeldWrite::advance_exchange(Instant now) {
  if (!exchange_) return std::nullopt;
  const std::optional<Instant> due = exchange_->advance(now);
  queued_ = exchange_->may_be_queued();
  if (due) return due;
  guard_->conclude(exchange_->ending().executed, exchange_->was_cut());
  if (respondent_) respondent_->learn(exchange_->entry(now));
  exchange_.reset();
  return std::nullopt;
}

/// The exchange has ended, or has more of a reply than can be kept.
void HeldWrite::settle(Instant now) {
  durable::Claim& claim = guard_->claim();
  const durable::Message& reply = errand_->reply();
  if (guard_->may_have_run())
    proxy_.dependency().writes().count(guard_->is_unguarded() ? "unguarded" : "ran");
  unguarded_ = guard_->is_unguarded();
  if (claim && guard_->may_have_run() && !guard_->is_abandoned()) {
    const durable::Message marker{.status = reply.status, .body_lost = true};
    claim.complete(errand_->congested() ? marker : reply, storing_.expect());
    phase_ = Phase::storing;
  } else if (claim) {
    claim.give_up(guard_->may_have_run(), freeing_.expect());
    phase_ = Phase::freeing;
  } else if (!intake_.terms.key || guard_->is_open() || guard_->refused() || queued_) {
    answer();
  } else if (guard_->finding().verdict != durable::Verdict::absent) {
    follow(std::move(guard_->finding()), now);
  } else {
    // A stage refused it. If it is a repeat, what it repeats is the better answer.
    polling_ = {};
    phase_ = Phase::looking;
  }
}

std::optional<Instant> HeldWrite::look(Instant now) {
  if (polling_.take_turn(now))
    durable::find_key(proxy_.dependency().durables()->store(), *intake_.terms.key, looking_.expect());
  auto found = looking_.take();
  if (!found) return polling_.due();
  if (*found) {
    follow(std::move(**found), now);
  } else if (waits_for_key_) {
    polling_.put_off(now);
  } else {
    answer();
  }
  return std::nullopt;
}

void HeldWrite::follow(durable::Finding finding, Instant now) {
  using durable::Verdict;
  const bool is_free = finding.verdict == Verdict::absent ||
                       (finding.verdict == Verdict::unknown && intake_.terms.key->rules.rerun);
  const bool may_wait = route_.config.rules.idempotency.in_progress == config::Idempotency::InProgress::wait;
  if (is_free) return waits_for_key_ ? begin() : answer();
  if (finding.verdict == Verdict::in_progress && may_wait) {
    waits_for_key_ = true;
    polling_.put_off(now);
    phase_ = Phase::looking;
  } else if (finding.verdict == Verdict::replay) {
    replay(std::move(finding.reply));
  } else {
    refuse(refusal_for(finding.verdict));
  }
}

std::optional<Instant> HeldWrite::await_storing() {
  auto stored = storing_.take();
  if (!stored) return never;
  if (*stored && **stored) {
    replay(std::move(***stored));  // another run's result stands
  } else if (*stored ||
             route_.config.rules.idempotency.on_store_failure == config::Idempotency::OnStoreFailure::open) {
    unguarded_ = !*stored;
    answer();
  } else {
    refuse(refusal(503, "store-unavailable",
                   "The request has run, but its reply is not stored yet. Send it again with the same key.",
                   Executed::maybe));
  }
  return std::nullopt;
}

/// The caller hears nothing before then, or its next try could find the key still in progress.
std::optional<Instant> HeldWrite::await_freeing() {
  if (!freeing_.take()) return never;
  answer();
  return std::nullopt;
}

/// Gives the caller what this request's own exchange came to.
void HeldWrite::answer() {
  const durable::Message& reply = errand_->reply();
  if (unguarded_) proxy_.dependency().durables()->log().note(*intake_.terms.key, "ended", reply.status);
  if (!respondent_) return end();
  if (const std::optional<Refusal>& refused = guard_->refused()) return refuse(*refused);
  const http::Fields marks{&unguarded_mark, unguarded_ ? 1U : 0U};
  if (exchange_) {
    respond_with(respondent_->caller(), reply, errand_->declared_length(), marks);
    phase_ = Phase::passing;
  } else if (errand_->is_whole()) {
    answer_with(respondent_->caller(), reply, marks);
    respondent_->passed_on();
    end();
  } else {
    refuse({.problem = problem_for(errand_->caller_left() ? Reason::timeout : Reason::connection_lost),
            .executed = Executed::maybe});
  }
}

std::optional<Instant> HeldWrite::pass(Instant now) {
  http::ServerStream& caller = respondent_->caller();
  durable::Message& reply = errand_->reply();
  while (const std::optional<Instant> due = advance_exchange(now)) {
    if (caller.congested() || reply.body.empty()) return due;
    caller.write(std::exchange(reply.body, {}));
  }
  caller.write(reply.body);
  if (errand_->is_whole()) caller.finish(fields_of(reply.trailers));
  respondent_->passed_on();
  end();
  return std::nullopt;
}

/// It has left, or its time is up.
void HeldWrite::lose_caller(Instant now) {
  const Executed executed =
      guard_->may_have_run() || runs_on() || waits_for_key_ || queued_ ? Executed::maybe : Executed::no;
  if (exchange_) respondent_->learn(exchange_->entry(now));
  if (respondent_->caller().caller_left()) {
    respondent_->caller_left(executed);
  } else if (guard_->awaits_claim() && between(respondent_->arrived(), now) >= slow_store) {
    respondent_->refuse(store_unavailable);
  } else {
    respondent_->refuse(waits_for_key_
                            ? refusal_for(durable::Verdict::in_progress)
                            : Refusal{.problem = problem_for(Reason::timeout), .executed = executed});
  }
  respondent_.reset();
  if (!runs_on()) end();
}

void HeldWrite::replay(durable::Message reply) {
  if (!respondent_) return end();
  if (!intake_.room->grow_to(intake_.request.body.size() + reply.body.size())) {
    return refuse(refusal(
        503, name_of(Reason::out_of_resources),
        "The request has run, and Ballast holds as many replies as it may. Send it again with the same key.",
        Executed::maybe));
  }
  respondent_->replay(std::move(reply));
  if (!respondent_->caller().congested()) return end();
  flushed_by_ = after(proxy_.loop().now(), route_.config.rules.idle_timeout);
  phase_ = Phase::flushing;
}

void HeldWrite::refuse(const Refusal& refusal) {
  if (respondent_) respondent_->refuse(refusal);
  end();
}

void HeldWrite::end() {
  respondent_.reset();
  errand_->abandon();
  std::ignore = advance_exchange(proxy_.loop().now());
  phase_ = Phase::done;
}

}  // namespace ballast::sidecar
