#include "ballast/sidecar/queue/delivery.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "ballast/sidecar/fields.hpp"
#include "ballast/sidecar/log.hpp"
#include "ballast/sidecar/once/durables.hpp"
#include "ballast/sidecar/once/write_terms.hpp"
#include "ballast/sidecar/queue/queueing.hpp"
#include "ballast/sidecar/queue/settlement.hpp"

namespace ballast::sidecar {

Delivery::Delivery(Proxy& proxy, net::Watcher& owner, const durable::Digest& id)
    : proxy_{proxy},
      owner_{owner},
      store_{proxy.dependency().durables()->store()},
      id_{id},
      hold_{store_.presence().hold()},
      taking_{proxy.loop(), owner},
      settling_{proxy.loop(), owner} {
  store_.submit(durable::TakeEntry{.id = id, .owner = store_.presence().owner(), .number = number_},
                taking_.expect());
}

std::optional<Instant> Delivery::advance(Instant now) {
  if (auto taken = taking_.take()) {
    if (*taken && **taken) {
      parcel_ = std::move(***taken);
      begin(now);
    } else if (!*taken) {
      result_ = Result::held_back;
      if (taken->error().perhaps_stored) hold_back(store_unavailable.problem.reason);
    }
  }
  if (errand_) {
    if (const std::optional<Instant> due = await_reply(now)) return due;
  }
  if (const auto settled = settling_.take()) successor_ = settled->value_or(std::nullopt);
  return taking_.is_expected() || settling_.is_expected() ? std::optional{never} : std::nullopt;
}

void Delivery::begin(Instant now) {
  if (parcel_.request.line.empty())
    return settle({.state = durable::EntryState::undeliverable, .reason = "damaged"});
  // After a long pause of this process, another may have taken the entry over.
  if (!store_.presence().is_sure(now)) return hold_back(store_unavailable.problem.reason);
  std::string_view target = parcel_.request.line;
  const std::string_view method = pop_member(target, ' ');
  Route& route = proxy_.dependency().route_for(method, target);
  if (route.pipeline.fallback().is_forced_on(now)) return hold_back(name_of(Reason::fallback_forced));
  // The file may have changed since it was queued.
  const bool has_own_key = std::ranges::any_of(
      parcel_.request.fields, [](const auto& field) { return http::same_token(field.first, key_field); });
  if (parcel_.repeatable && !may_deliver_again(method, route, has_own_key, false)) {
    parcel_.repeatable = false;
    if (parcel_.executed == Executed::maybe) {
      return settle({.state = durable::EntryState::undeliverable,
                     .executed = Executed::maybe,
                     .reason = std::string{durable::outcome_unknown}});
    }
  }
  send(route, now);
}

void Delivery::send(Route& route, Instant now) {
  const config::Rules& rules = route.config.rules;
  route_ = &route;
  limit_ = after(now, run_limit_of(std::nullopt, rules));
  sender_ = Sender::decode(parcel_.peer);
  http::Head& head =
      errand_.emplace(owner_, parcel_.request, sender_.origin.address, largest_queued_body).request();
  head.origin = sender_.origin;
  if (!sender_.certificate.fingerprint.empty()) errand_->present(sender_.certificate);
  const auto add_key = [&] {
    if (head.find(http::Known::idempotency_key) == nullptr)
      head.fields.push_back({.name = key_field, .value = parcel_.key, .known = http::Known::idempotency_key});
  };
  // A key of our own making is for the dependency. Our gate would demand its scope, and keep a failure as its
  // result, so it is added once that has had its look.
  if (!rules.idempotency.enabled) add_key();
  handler_ = proxy_.start(*errand_, Fallback::off);
  add_key();
}

std::optional<Instant> Delivery::await_reply(Instant now) {
  const std::optional<Instant> due = handler_ ? handler_->advance(now) : std::nullopt;
  if (due && now < limit_ && !errand_->congested()) return std::min(*due, limit_);

  durable::Message reply = errand_->reply();
  if (!errand_->is_whole() || errand_->congested())
    reply = {.status = reply.status, .fields = std::move(reply.fields), .body_lost = true};
  if (due) {
    errand_->abandon();
    std::ignore = handler_->advance(now);
  }
  handler_.reset();
  errand_.reset();
  Random random{proxy_.seed()};
  settle(settlement_for(reply, parcel_, route_->config.rules, random));
  return std::nullopt;
}

void Delivery::hold_back(std::string_view reason) {
  settle({.state = durable::EntryState::waiting,
          .reason = std::string{reason},
          .pause = std::chrono::seconds{1}});
}

void Delivery::settle(durable::Settlement settlement) {
  Dependency& dependency = proxy_.dependency();
  settlement.forbids_repeating = parcel_.attempts > 0 && !parcel_.repeatable;
  if (settlement.state == durable::EntryState::delivered) {
    result_ = Result::delivered;
    dependency.queue().count(QueueEvent::delivered);
  } else if (settlement.state == durable::EntryState::waiting) {
    result_ = settlement.executed == Executed::no ? Result::held_back : Result::failed;
    dependency.queue().count(QueueEvent::postponed);
  } else {
    result_ = Result::failed;
    dependency.queue().count(QueueEvent::undeliverable);
    log_warning(fmt::format("{}: a queued request is undeliverable ({}); see `ballast queue list`",
                            dependency.config().name, settlement.reason));
  }
  store_.insist(
      durable::SettleEntry{
          .id = id_, .number = number_, .settlement = std::move(settlement), .hold = std::move(hold_)},
      settling_.expect());
}

}  // namespace ballast::sidecar
