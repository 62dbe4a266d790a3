#include "ballast/tools/simulate/world/fallbacks.hpp"

#include <algorithm>

#include "ballast/config/meaning.hpp"

namespace ballast::tools::simulate {
namespace {

/// The size that every reply is taken to have.
constexpr std::size_t bytes_of_a_copy = 1024;

StaleKey key_of(const Trip& asked, const Hop& hop) {
  return {.subject = std::to_string(asked.origin.item) + hop.path};
}

}  // namespace

void note_good_reply(const Trip& asked, const Callee& callee, Instant now) {
  const Hop& hop = *callee.hop;
  if (hop.reads && !hop.keeps_copies) return;
  StaleStore* const copies = asked.replica->copies(hop.link_index);
  if (copies == nullptr) return;
  if (!hop.reads) copies->drop_subject(key_of(asked, hop).subject);
  if (hop.keeps_copies && (hop.reads || config::answers_writes(*hop.route)))
    copies->keep(key_of(asked, hop), nullptr, bytes_of_a_copy, copies->mark(), now);
}

void Fallbacks::call_failed(const Callee& callee, const CallTerms& terms, const Ending& ending,
                            const Reply& reply) {
  // To report the first refusal would invite the caller to send again what may have run.
  if (called_.empty() || (executor_ == nullptr && ending.executed == Executed::maybe)) first_reply_ = reply;
  failures_.push_back({.callee = callee, .ending = ending});
  called_.push_back(callee.hop->link);
  retries_left_ = callee.retries;
  if (ending.executed == Executed::no) return;
  executor_ = callee.hop->link;
  retries_left_ = config::retries_left(callee.hop->route->rules.policy.retry, terms, ending);
}

std::variant<Reply, Callee> Fallbacks::next(Instant now) {
  for (; !failures_.empty(); failures_.pop_back()) {
    Failure& failure = failures_.back();
    if (executor_ != nullptr) failure.ending.executed = Executed::maybe;
    while (failure.position < failure.callee.hop->fallbacks.size()) {
      const auto step = offer(failure, now);
      ++failure.position;
      if (step) return *step;
    }
  }
  return first_reply_;
}

std::optional<std::variant<Reply, Callee>> Fallbacks::offer(const Failure& failure, Instant now) {
  const auto& [hop, safety, reads, retries] = failure.callee;
  const config::Fallback& fallback = hop->route->rules.fallback[failure.position];
  const auto claim = config::claim_of(fallback, safety, reads, *hop->route);
  Pipeline& pipeline = asked_.replica->pipeline(hop->pipeline);
  if (!claim || !pipeline.may_fall_back(failure.ending, claim->safety, claim->substitute, now))
    return std::nullopt;

  if (const auto* fixed = std::get_if<config::StaticReply>(&fallback))
    return answered({.status = fixed->status}, now);
  if (const auto* stale = std::get_if<config::StaleCopy>(&fallback)) {
    if (asked_.replica->copies(hop->link_index)->find(key_of(asked_, *hop), stale->max_age, now))
      return answered({}, now);
  } else if (const Hop* other = hop->fallbacks[failure.position]) {
    if (std::ranges::count(called_, other->link) == 0 && now < deadline_) {
      return Callee{.hop = other,
                    .safety = std::min(safety, other->safety),
                    .reads = reads && other->reads,
                    .retries = retries_left_};
    }
  } else if (executor_ == nullptr || executor_ == hop->link) {
    return answered({.status = 202}, now);  // from the queue
  }
  return std::nullopt;
}

Reply Fallbacks::answered(Reply reply, Instant now) {
  for (const Failure& failure : failures_)
    asked_.replica->pipeline(failure.callee.hop->pipeline).fell_back(failure.ending.reason, now);
  reply.degraded = true;
  return reply;
}

}  // namespace ballast::tools::simulate
