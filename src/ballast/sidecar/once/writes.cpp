#include "ballast/sidecar/once/writes.hpp"

#include "ballast/sidecar/once/held_write.hpp"
#include "ballast/sidecar/once/orphans.hpp"
#include "ballast/sidecar/proxy/classify.hpp"

namespace ballast::sidecar {
namespace {

/// A write with only a fencing token or a one-time token in its head. It streams, whatever its size.
class StreamedWrite final : public http::Handler {
 public:
  StreamedWrite(Proxy& proxy, Route& route, Fallback fallback, const Respondent& respondent, WriteTerms terms)
      : counts_{proxy.dependency().writes()},
        respondent_{respondent},
        terms_{std::move(terms)},
        guard_{proxy, route.config.rules, terms_, respondent.caller()},
        exchange_{proxy, route, respondent.caller(), fallback, &guard_} {}

  std::optional<Instant> advance(Instant now) override {
    std::optional<Instant> due = now;
    if (now < limit()) due = exchange_.advance(now);
    if (due && now < limit()) return std::min(*due, limit());

    const JournalEntry entry = exchange_.entry(now);
    respondent_.learn(entry);
    guard_.conclude(due ? Executed::maybe : entry.executed, due || exchange_.was_cut());
    if (guard_.may_have_run()) counts_.count("ran");
    if (due && entry.status == 0) {
      respondent_.refuse({.problem = problem_for(Reason::timeout), .executed = Executed::maybe});
    } else if (const std::optional<Refusal>& refused = guard_.refused()) {
      respondent_.refuse(*refused);
    } else {
      respondent_.passed_on();
    }
    return std::nullopt;
  }

 private:
  /// Neither a slow upload, which pauses the timeout, nor one that is answered early may go on behind the
  /// fence's back. Only the reply may.
  [[nodiscard]] Instant limit() const {
    return exchange_.has_only_its_reply_left() ? never : guard_.fenced_until();
  }

  WriteCounts& counts_;
  Respondent respondent_;
  const WriteTerms terms_;
  Guard guard_;
  Exchange exchange_;
};

/// Reads the whole request, which a fingerprint or a form needs, and then attends its `HeldWrite`.
class GatheredWrite final : public http::Handler {
 public:
  GatheredWrite(Proxy& proxy, Route& route, Fallback fallback, const Respondent& respondent, WriteTerms terms)
      : proxy_{proxy},
        route_{route},
        fallback_{fallback},
        respondent_{respondent},
        intake_{.terms = std::move(terms),
                .request = message_of_request(respondent.caller().request()),
                .room = std::make_unique<Durables::Room>(*proxy.dependency().durables())},
        inherited_{respondent.caller(), proxy.dependency(), respondent.arrived()},
        upload_{respondent.caller(), route.config.rules} {
    const std::size_t limit = route.config.rules.idempotency.max_body;
    upload_.keep_up_to(limit);
    if (respondent.caller().request().length.value_or(0) <= limit) upload_.invite();
  }

  ~GatheredWrite() override {
    if (write_ && write_->runs_on()) proxy_.orphans().adopt(std::move(write_));
  }

  std::optional<Instant> advance(Instant now) override {
    if (!write_) {
      const Upload::Status status = upload_.gather(now);
      if (const std::optional<Refusal> refused = objection(status, now)) {
        respondent_.refuse(*refused);
        return std::nullopt;
      }
      if (status != Upload::Status::done) return std::min(upload_.next_wake(), inherited_.stated_deadline);
      hold(now);
    }
    const std::optional<Instant> due = write_->advance(now);
    return write_->has_caller() ? due : std::nullopt;
  }

 private:
  std::optional<Refusal> objection(Upload::Status status, Instant now) {
    if (status == Upload::Status::blocked) {
      return refusal(413, "body-too-large",
                     "The body is larger than idempotency.max_body, so the request was not forwarded.");
    }
    if (status == Upload::Status::broken) return Refusal{.problem = malformed_body};
    if (status == Upload::Status::too_slow) return Refusal{.problem = slow_body};
    if (!intake_.room->grow_to(upload_.received())) {
      return refusal(503, name_of(Reason::out_of_resources),
                     "Ballast holds as many bodies of keyed requests as it may.");
    }
    if (status == Upload::Status::done)
      return intake_.terms.add_body(respondent_.caller().request(), upload_.kept());
    if (now >= inherited_.stated_deadline) return Refusal{.problem = problem_for(Reason::timeout)};
    return std::nullopt;
  }

  /// As in any call, the time spent waiting for the body counts only against the caller's own deadline.
  void hold(Instant now) {
    intake_.request.body = upload_.take_kept();
    intake_.request.trailers = upload_.trailers();
    const Duration relayed = between(respondent_.arrived(), inherited_.relayed_deadline);
    intake_.deadline = std::min(inherited_.stated_deadline,
                                after(now, std::min<Duration>(relayed, route_.config.rules.policy.timeout)));
    write_ = std::make_unique<HeldWrite>(proxy_, route_, fallback_, respondent_, std::move(intake_));
  }

  Proxy& proxy_;
  Route& route_;
  const Fallback fallback_;
  Respondent respondent_;
  HeldWrite::Intake intake_;
  const Inheritance inherited_;  // after the intake, because it takes fields out of the request
  Upload upload_;
  std::unique_ptr<HeldWrite> write_;
};

}  // namespace

bool needs_guard(const http::Head& request, const config::Route& route) {
  const config::Rules& rules = route.rules;
  return !is_read(request, route) &&
         (rules.fence.enabled || rules.one_time_token.enabled || rules.idempotency.required ||
          request.find(http::Known::idempotency_key) != nullptr);
}

bool escapes_guard(const http::Head& request, const config::Route& from, const config::Route& to) {
  if (is_read(request, to)) return false;
  static const config::Rules unguarded;
  const config::Rules& applied = is_read(request, from) ? unguarded : from.rules;
  const config::Rules& due = to.rules;
  const bool has_key = request.find(http::Known::idempotency_key) != nullptr;
  return (due.idempotency.enabled && (has_key ? !applied.idempotency.enabled : due.idempotency.required)) ||
         (due.one_time_token.enabled && !applied.one_time_token.enabled) ||
         (due.fence.enabled && !(applied.fence.enabled && applied.fence.lease == due.fence.lease));
}

std::unique_ptr<http::Handler> start_write(Proxy& proxy, Route& route, http::ServerStream& caller,
                                           Fallback fallback) {
  Respondent respondent{proxy, route, caller};
  auto terms = WriteTerms::of(caller, proxy.dependency(), route.config.rules);
  if (!terms) {
    respondent.refuse(terms.error());
    return nullptr;
  }
  if (terms->needs_body())
    return std::make_unique<GatheredWrite>(proxy, route, fallback, respondent, std::move(*terms));
  return std::make_unique<StreamedWrite>(proxy, route, fallback, respondent, std::move(*terms));
}

}  // namespace ballast::sidecar
