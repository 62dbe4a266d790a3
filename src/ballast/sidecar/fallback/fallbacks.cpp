#include "ballast/sidecar/fallback/fallbacks.hpp"

#include <algorithm>
#include <utility>
#include <variant>

#include "ballast/config/meaning.hpp"
#include "ballast/sidecar/fallback/copyist.hpp"
#include "ballast/sidecar/fallback/key.hpp"
#include "ballast/sidecar/once/writes.hpp"

namespace ballast::sidecar {

bool has_fallback(const http::Head& request, const Route& route, const Handover& handover) {
  return !route.config.rules.fallback.empty() &&
         config::has_fallback(handover.safety_of(request, route), handover.stays_a_read(request, route),
                              route.config);
}

Fallbacks::Fallbacks(Request& request, const Callee& first, const Ending& ending, LastReply reply)
    : request_{request}, first_reply_{std::move(reply)}, called_{first.proxy}, callee_{first} {
  call_failed(ending);
}

void Fallbacks::call_failed(const Ending& ending) {
  failures_.push_back({.callee = callee_, .ending = ending});
  if (ending.executed == Executed::no) return;  // it has spent no retry, and lent none
  executor_ = callee_.proxy;

  CallTerms terms{.safety = callee_.handover.safety_of(request_.head(), *callee_.route)};
  request_.inherited.apply_to(terms);
  if (retries_left_) terms.retries = retries_left_;
  retries_left_ = config::retries_left(callee_.route->pipeline.settings().retry, terms, ending);
}

Fallbacks::Step Fallbacks::next(const Ending& so_far, Instant now) {
  for (; !failures_.empty(); failures_.pop_back()) {
    auto& [callee, ending, position] = failures_.back();
    const std::vector<config::Fallback>& list = callee.route->config.rules.fallback;
    const Safety safety = callee.handover.safety_of(request_.head(), *callee.route);
    const bool reads = callee.handover.stays_a_read(request_.head(), *callee.route);
    ending.executed = so_far.executed;
    while (position < list.size()) {
      const config::Fallback& fallback = list[position];
      const auto claim = config::claim_of(fallback, safety, reads, callee.route->config);
      std::optional<Step> step;
      if (claim && callee.route->pipeline.may_fall_back(ending, claim->safety, claim->substitute, now))
        step = std::visit([&](const auto& one) { return offer(one, so_far, now); }, fallback);
      if (step != Step::wait) ++position;
      if (step) return *step;
    }
  }
  return Step::exhausted;
}

Instant Fallbacks::next_wake() const {
  return std::min(request_.upload.next_wake(), request_.inherited.deadline());
}

std::optional<Fallbacks::Step> Fallbacks::offer(const config::StaticReply& reply, const Ending& so_far,
                                                Instant now) {
  if (!suits(reply, request_)) return std::nullopt;
  answered(stand_in_.emplace(request_, reply, so_far).kind(), now);
  return Step::stand_in;
}

std::optional<Fallbacks::Step> Fallbacks::offer(const config::StaleCopy& stale, const Ending& so_far,
                                                Instant now) {
  // The body is part of the key, and a call that was refused has not read it.
  if (request_.upload.gather(now) == Upload::Status::starved && now < request_.inherited.deadline())
    return Step::wait;
  request_.upload.stop_waiting(now);

  const Callee& failed = last_failed();
  const std::optional<StaleKey> key = stale_key_of(request_, *failed.route);
  const auto found = key ? failed.proxy->dependency().copies()->find(*key, stale.max_age, now) : std::nullopt;
  if (!found) return std::nullopt;
  auto copy = std::static_pointer_cast<const Copy>(found->value);
  if (!copy->suits(request_.head(), found->age)) return std::nullopt;
  answered(stand_in_.emplace(request_, std::move(copy), found->age, so_far).kind(), now);
  return Step::stand_in;
}

std::optional<Fallbacks::Step> Fallbacks::offer(const config::OtherDependency& other,
                                                const Ending& /*so_far*/, Instant now) {
  const Callee& failed = last_failed();
  Proxy* const proxy = failed.proxy->sibling(other.name);
  if (proxy == nullptr || std::ranges::find(called_, proxy) != called_.end() ||
      !request_.upload.can_replay() || now >= request_.inherited.deadline()) {
    return std::nullopt;
  }
  const http::Head& head = request_.head();
  Route& route = proxy->dependency().route_for(head.method, head.target);
  if (escapes_guard(head, failures_.front().callee.route->config, route.config)) return std::nullopt;
  called_.push_back(proxy);
  callee_ = {.proxy = proxy,
             .route = &route,
             .handover = {.safety = failed.handover.safety_of(head, *failed.route),
                          .is_read = failed.handover.stays_a_read(head, *failed.route),
                          .retries = retries_left_}};
  return Step::call;
}

/// A write is idempotent only within the system that may have executed it.
std::optional<Fallbacks::Step> Fallbacks::offer(const config::QueuedDelivery& /*queue*/,
                                                const Ending& /*so_far*/, Instant /*now*/) {
  if (executor_ != nullptr && executor_ != last_failed().proxy) return std::nullopt;
  if (!may_queue_at(last_failed(), request_)) return std::nullopt;
  return Step::queue;
}

void Fallbacks::call_answered(http::Head& reply, const Ending& so_far, Instant now) {
  for (const Failure& failure : failures_) {
    invalidate_copies(request_.head(), reply, *failure.callee.route, failure.callee.proxy->dependency());
  }
  answered("dependency", now);
  mark_degraded(reply, kind_, so_far);
}

void Fallbacks::answered(std::string_view kind, Instant now) {
  kind_ = kind;
  first_reply_ = {};
  for (const Failure& failure : failures_)
    failure.callee.route->pipeline.fell_back(failure.ending.reason, now);
}

LastReply Fallbacks::take_first_reply() {
  // The rest of a body that has gone elsewhere cannot follow its beginning.
  if (!request_.upload.can_replay()) first_reply_.leg.upload.done = true;
  return std::exchange(first_reply_, {});
}

}  // namespace ballast::sidecar
