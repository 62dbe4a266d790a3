#include "ballast/sidecar/decisions.hpp"

#include <algorithm>
#include <array>
#include <functional>

namespace ballast::sidecar {
namespace {

/// After a longer pause, the same decision starts a new run.
constexpr std::chrono::seconds longest_pause_in_run{10};

constexpr auto fallback_force_names = std::to_array<std::string_view>({"lifted", "on", "off"});

/// A counter starts again if its dependency is removed from the file and put back.
std::uint64_t gain_of(std::uint64_t before, std::uint64_t now) { return now >= before ? now - before : now; }

/// Fallbacks are not counted by reason, so this stands for theirs. Empty if no call went wrong.
std::string_view commonest_trouble(const Counts& before, const Counts& counts) {
  std::string_view commonest;
  std::uint64_t most = 0;
  for (std::size_t i = 0; i < reason_names.size(); ++i) {
    const auto reason = static_cast<Reason>(i);
    const std::uint64_t gain = gain_of(before.ended(reason), counts.ended(reason));
    if ((is_failure(reason) || is_refusal(reason) || reason == Reason::overloaded) && gain > most) {
      most = gain;
      commonest = name_of(reason);
    }
  }
  return commonest;
}

}  // namespace

void Decisions::hear(const Event& event) {
  const auto decision = [&](std::string_view kind, std::string_view cause) {
    const Instant now = std::chrono::steady_clock::now();
    const bool opened = event.kind == Event::Kind::breaker_changed && event.breaker == BreakerState::open;
    return Decision{.policy = std::string{event.policy},
                    .kind = kind,
                    .cause = cause,
                    .endpoint = std::string{event.endpoint},
                    .results = opened ? std::optional{event.results} : std::nullopt,
                    .first = now,
                    .last = now};
  };
  switch (event.kind) {
    case Event::Kind::breaker_changed: return add_change(decision("breaker", name_of(event.breaker)));
    case Event::Kind::fallback_switched:
      return add_change(decision("fallback", fallback_force_names.at(std::to_underlying(event.fallback))));
    case Event::Kind::endpoint_ejected: return add_change(decision("endpoint", "ejected"));
    case Event::Kind::endpoint_down: return add_change(decision("endpoint", "down"));
    case Event::Kind::endpoint_up: return add_change(decision("endpoint", "up"));
    case Event::Kind::retry_scheduled: return add_to_run(decision("retried", name_of(event.reason)));
    default: return;
  }
}

std::vector<Decision> Decisions::look(Census census, Instant started, Instant now) {
  for (const auto& [policy, counts] : census) {
    add_gains({.policy = policy, .first = last_look_.value_or(started), .last = now}, last_census_[policy],
              counts);
  }
  last_census_ = std::move(census);
  last_look_ = now;

  std::vector<Decision> all;
  {
    const std::scoped_lock lock{mutex_};
    all.assign(changes_.begin(), changes_.end());
    all.insert(all.end(), runs_.begin(), runs_.end());
  }
  std::ranges::stable_sort(all, std::greater{}, &Decision::last);
  return all;
}

void Decisions::add_gains(const Decision& span, const Counts& before, const Counts& counts) {
  const auto add = [&](std::string_view kind, std::string_view cause, std::uint64_t gain) {
    if (gain == 0) return;
    Decision decision = span;
    decision.kind = kind;
    decision.cause = cause;
    decision.count = gain;
    add_to_run(std::move(decision));
  };
  const auto add_each = [&](std::string_view kind, const auto& causes, auto counters) {
    for (std::size_t i = 0; i < causes.size(); ++i)
      add(kind, causes.at(i), gain_of((before.*counters).at(i), (counts.*counters).at(i)));
  };
  for (std::size_t i = 0; i < reason_names.size(); ++i) {
    const auto reason = static_cast<Reason>(i);
    if (!is_refusal(reason) && !is_failure(reason)) continue;
    add(is_refusal(reason) ? "refused" : "failed", name_of(reason),
        gain_of(before.ended(reason), counts.ended(reason)));
  }
  add_each("would-refuse", reason_names, &Counts::would_refuse);
  add_each("not-retried", no_retry_names, &Counts::retries_refused);
  add_each("not-hedged", no_hedge_names, &Counts::hedges_refused);
  add("hedged", {}, gain_of(before.hedges, counts.hedges));
  add("fell-back", commonest_trouble(before, counts), gain_of(before.fallbacks, counts.fallbacks));
}

void Decisions::add_change(Decision change) {
  const std::scoped_lock lock{mutex_};
  changes_.push_front(std::move(change));
  if (changes_.size() > capacity) changes_.pop_back();
}

void Decisions::add_to_run(Decision decision) {
  const std::scoped_lock lock{mutex_};
  const auto run = std::ranges::find_if(runs_, [&](const Decision& one) {
    return one.kind == decision.kind && one.cause == decision.cause && one.policy == decision.policy;
  });
  if (run != runs_.end() && between(run->last, decision.first) <= longest_pause_in_run) {
    run->count += decision.count;
    run->last = std::max(run->last, decision.last);
    return;
  }
  if (runs_.size() == capacity) runs_.erase(std::ranges::min_element(runs_, {}, &Decision::last));
  runs_.push_front(std::move(decision));
}

}  // namespace ballast::sidecar
