#include "ballast/sidecar/queue/queueing.hpp"

#include "ballast/context/facts.hpp"
#include "ballast/durable/keys/claim.hpp"
#include "ballast/sidecar/fields.hpp"
#include "ballast/sidecar/once/errand.hpp"
#include "ballast/sidecar/once/respondent.hpp"
#include "ballast/sidecar/once/write_terms.hpp"
#include "ballast/sidecar/proxy/grpc.hpp"
#include "ballast/sidecar/queue/receipt.hpp"
#include "ballast/sidecar/queue/sender.hpp"
#include "ballast/sidecar/queue/settlement.hpp"

namespace ballast::sidecar {
namespace {

constexpr Refusal cannot_follow =
    refusal(503, "queue-full",
            "An earlier write to this target is still queued, and the queue cannot take this one.");

bool keeps_order(const http::Head& request) {
  return request.method == "PUT" || request.method == "PATCH" || request.method == "DELETE";
}

/// A write that was sent may still be running.
Duration pause_before_delivery(const Ending& failure) {
  return std::max<Duration>(failure.retry_after,
                            std::chrono::seconds{failure.executed == Executed::no ? 0 : 1});
}

/// Without its deadline, which no longer binds.
durable::Message message_to_queue(const Request& request) {
  durable::Message message = message_of_request(request.head());
  const Inheritance& inherited = request.inherited;
  if (!inherited.baggage.empty()) message.fields.emplace_back(context::baggage_field, inherited.baggage);
  if (inherited.priority != Priority::normal)
    message.fields.emplace_back(context::priority_field, name_of(inherited.priority));
  message.body = request.upload.kept();
  message.trailers = request.upload.trailers();
  return message;
}

}  // namespace

std::unique_ptr<Queueing> Queueing::before_call(Request& request, const Dependency& listener,
                                                const Callee& callee, Instant now) {
  const http::Head& head = request.head();
  const bool may_have_kin = keeps_order(head) || head.find(http::Known::idempotency_key) != nullptr;
  if (!may_have_kin || callee.handover.stays_a_read(head, *callee.route) ||
      callee.route->pipeline.fallback().forced(now) == FallbackForce::disabled) {
    return nullptr;
  }
  return std::make_unique<Queueing>(request, listener, callee, std::nullopt);
}

Queueing::Queueing(Request& request, const Dependency& listener, const Callee& callee,
                   std::optional<Ending> failure)
    : request_{request},
      listener_{listener},
      callee_{callee},
      dependency_{callee.proxy->dependency()},
      failure_{failure},
      phase_{failure ? Phase::gathering : Phase::seeking_kin},
      key_{key_use_of(request.caller, dependency_, callee.route->config.rules)},
      room_{*dependency_.durables()},
      seeking_kin_{callee.proxy->loop(), request.caller},
      seeking_key_{callee.proxy->loop(), request.caller},
      storing_{callee.proxy->loop(), request.caller} {
  if (key_ && *key_) kinship_.name = (*key_)->id;
  if (keeps_order(request.head()))
    kinship_.lane = durable::Digest::of({"lane", dependency_.name_in_store(), request.head().target});
}

Queueing::Step Queueing::advance(Instant now) {
  if (phase_ == Phase::seeking_kin) phase_ = seek_kin(now);
  if (phase_ == Phase::gathering) phase_ = gather(now);
  if (phase_ == Phase::seeking_key) phase_ = seek_key();
  if (phase_ == Phase::storing) phase_ = store();
  if (phase_ < Phase::declined) return Step::wait;
  return phase_ == Phase::answered ? Step::answered : Step::declined;
}

Instant Queueing::next_wake() const {
  return phase_ <= Phase::gathering ? std::min(request_.upload.next_wake(), request_.inherited.deadline())
                                    : never;
}

Queueing::Phase Queueing::seek_kin(Instant now) {
  if (!seeking_kin_.is_expected())
    dependency_.durables()->store().submit(durable::FindKin{.kinship = kinship_}, seeking_kin_.expect());
  const auto kin = seeking_kin_.take();
  if (!kin) return now < request_.inherited.deadline() ? phase_ : Phase::declined;
  if (!*kin && dependency_.queue().has_backlog()) {
    may_have_it_ = kinship_.name.has_value();
    return turn_away(QueueEvent::store_unavailable, store_unavailable);
  }
  may_have_it_ = *kin == durable::Kin::copy;
  return kin->value_or(durable::Kin::none) == durable::Kin::none ? Phase::declined : Phase::gathering;
}

Queueing::Phase Queueing::gather(Instant now) {
  if (!key_) return turn_away(QueueEvent::bad_key, key_.error());
  Upload& upload = request_.upload;
  upload.keep_up_to(std::max(largest_queued_body, callee_.route->config.rules.replay_limit));
  if (request_.head().length.value_or(0) <= largest_queued_body) upload.invite();
  const Upload::Status status = upload.gather(now);
  const bool has_room = room_.grow_to(upload.received());
  if (status == Upload::Status::starved && has_room && now < request_.inherited.deadline()) return phase_;
  upload.stop_waiting(now);

  if (status == Upload::Status::blocked || !upload.can_replay() || upload.received() > largest_queued_body) {
    return turn_away(QueueEvent::too_large,
                     may_have_it_ ? refusal_for(durable::Verdict::mismatch) : cannot_follow);
  }
  if (!has_room) return turn_away(QueueEvent::full, cannot_follow);
  if (status == Upload::Status::starved) return give_up({.problem = problem_for(Reason::timeout)});
  if (status == Upload::Status::too_slow) return give_up({.problem = slow_body});
  if (status == Upload::Status::broken || request_.caller.caller_left())
    return give_up({.problem = malformed_body});
  if (*key_) (*key_)->fingerprint.request = hash_of_request(request_.head(), upload.kept(), (*key_)->id);
  return Phase::seeking_key;
}

/// A request that has not come to the gate may repeat one that has, and then what the key holds is its
/// answer.
Queueing::Phase Queueing::seek_key() {
  const bool has_passed_gate = failure_ && failure_->attempts > 0;
  if (!*key_ || !callee_.route->config.rules.idempotency.enabled || request_.gate == nullptr ||
      has_passed_gate || may_have_it_) {
    return Phase::storing;
  }
  if (!seeking_key_.is_expected())
    durable::find_key(dependency_.durables()->store(), **key_, seeking_key_.expect());
  const auto found = seeking_key_.take();
  if (!found) return phase_;
  if (!*found) return turn_away(QueueEvent::store_unavailable, store_unavailable);
  return (*found)->verdict == durable::Verdict::absent ? Phase::storing : Phase::declined;
}

Queueing::Phase Queueing::store() {
  using Verdict = durable::Enqueue::Verdict;
  if (!storing_.is_expected()) dependency_.durables()->store().submit(enqueue_step(), storing_.expect());
  may_have_it_ = true;
  const auto stored = storing_.take();
  if (!stored) return phase_;
  if (!*stored) {
    may_have_it_ = stored->error().perhaps_stored || (kinship_.name && dependency_.queue().has_backlog());
    return turn_away(QueueEvent::store_unavailable, store_unavailable);
  }
  const auto& [verdict, entry] = **stored;
  may_have_it_ = verdict == Verdict::added || verdict == Verdict::repeat;
  if (verdict == Verdict::full) return turn_away(QueueEvent::full, cannot_follow);
  if (!may_have_it_) {
    dependency_.queue().count(QueueEvent::bad_key);
    return refuse(refusal_for(verdict == Verdict::mismatch ? durable::Verdict::mismatch
                                                           : durable::Verdict::other_caller));
  }
  dependency_.queue().count(verdict == Verdict::added ? QueueEvent::queued : QueueEvent::repeated);
  const durable::Message receipt = receipt_for(entry);
  if (request_.is_grpc) {
    grpc::answer(request_.caller, receipt.status, fields_of(receipt.fields),
                 receipt.status == 202 ? "" : receipt.body);
  } else {
    answer_with(request_.caller, receipt, {});
  }
  answer_ = {.status = receipt.status,
             .bytes = receipt.body.size(),
             .refusal = receipt.status == 202 ? "" : name_of(entry.state)};
  return Phase::answered;
}

durable::Enqueue Queueing::enqueue_step() const {
  const config::QueuedDelivery& queue = *callee_.route->queue;
  const http::Head& head = request_.head();
  const std::optional<durable::KeyUse>& key = *key_;
  durable::Message message = message_to_queue(request_);
  // A route that this request has come through may know it for a write, where this one does not.
  const bool is_known_write = callee_.handover.safety == Safety::write;
  if (is_known_write && &dependency_ != &listener_) message.fields.emplace_back(context::retries_field, "0");
  const bool repeatable = may_deliver_again(head.method, *callee_.route, key.has_value(), is_known_write);
  return {.entry = {.id = new_entry_id(listener_),
                    .queue = dependency_.name_in_store(),
                    .key = key ? key->name.key : durable::Digest::random().hex(),
                    .summary = summary_of(head),
                    .reason = std::string{failure_ ? name_of(failure_->reason) : "behind-earlier-write"},
                    .executed = failure_ ? failure_->executed : Executed::no,
                    .repeatable = repeatable},
          .kinship = kinship_,
          .fingerprint = key ? key->fingerprint : durable::Fingerprint{},
          .request = message.encode(),
          .peer = Sender::encode(request_.caller, listener_),
          .room = queue.max,
          .pause = failure_ ? pause_before_delivery(*failure_) : Duration{},
          .max_age = queue.max_age,
          .ttl = queue.ttl};
}

Queueing::Phase Queueing::turn_away(QueueEvent event, const Refusal& refusal) {
  dependency_.queue().count(event);
  return give_up(refusal);
}

/// After a failure, the next fallback may do better. Before a call, forwarding would overtake what is queued.
Queueing::Phase Queueing::give_up(const Refusal& refusal) {
  return failure_ ? Phase::declined : refuse(refusal);
}

Queueing::Phase Queueing::refuse(const Refusal& refusal) {
  const Executed executed = std::max(refusal.executed, failure_ ? failure_->executed : Executed::no);
  answer_ = {.status = refusal.problem.status,
             .bytes = report(request_.caller, refusal.problem, may_have_it_ ? Executed::maybe : executed,
                             refusal.retry_after),
             .refusal = refusal.problem.reason};
  return Phase::answered;
}

}  // namespace ballast::sidecar
