// Retries that can become a storm, and retries that will not be made.

#include <map>
#include <ranges>

#include <fmt/format.h>

#include "ballast/core/retry/allowance.hpp"
#include "ballast/tools/check/findings.hpp"

namespace ballast::tools::check {
namespace {

void find_storms(const Hop& hop, const Level& level, Findings& findings) {
  if (!level.retries()) return;
  const RetrySettings& retry = level.policy().retry;
  if (!retry.budget) {
    findings.add(
        hop, level,
        {.kind = Kind::unbudgeted_retries,
         .line = level.line_among({"retry.budget"}),
         .reason = fmt::format(
             "retries have no budget, so an outage brings {} times the load for as long as it lasts",
             level.attempts()),
         .mend = fmt::format("set `retry.budget` to a share, such as {:g}%", *RetrySettings{}.budget * 100)});
  }
  const bool is_instant = level.backoff_time() == Duration::zero();
  if (is_instant || retry.jitter == Jitter::none) {
    findings.add(hop, level,
                 {.kind = Kind::no_jitter,
                  .line = level.line_among({is_instant ? "retry.backoff" : "retry.jitter"}),
                  .reason = "its pauses are not randomised, so calls that fail together come back together",
                  .mend = is_instant ? "give `retry.backoff` some time to spread them over"
                                     : "set `retry.jitter` to `full`"});
  }
}

/// A hop that retries, if there is one.
struct Retrier {
  const Hop* hop = nullptr;
  /// A file asks for its retries.
  bool is_set = false;

  void consider(const Retrier& other) {
    if (hop == nullptr || (other.is_set && !is_set)) *this = other;
  }
};

Retrier retrier_at(const Hop& hop, const Level& level) {
  return level.retries() ? Retrier{.hop = &hop, .is_set = level.sets({"retry"})} : Retrier{};
}

/// For each junction, one that follows it.
std::vector<Retrier> retriers_below(const System& system) {
  std::vector<Retrier> below(system.junctions.size());
  for (const Hop& hop : std::views::reverse(system.hops)) {
    for (const Level& level : hop.levels) below[hop.from].consider(retrier_at(hop, level));
    if (hop.to) below[hop.from].consider(below[*hop.to]);
  }
  return below;
}

/// Retries multiply only across a hop that does not pass the allowance on.
void find_stacks(const System& system, Findings& findings) {
  const std::vector<Retrier> below = retriers_below(system);
  std::vector<Retrier> above(system.junctions.size());
  for (const Hop& hop : system.hops) {
    if (!hop.to) continue;
    const Retrier& inner = below[*hop.to];
    for (const Level& level : hop.levels) {
      Retrier outer = retrier_at(hop, level);
      outer.consider(above[hop.from]);
      above[*hop.to].consider(outer);
      if (level.rules.propagate || outer.hop == nullptr || inner.hop == nullptr) continue;
      if (!level.sets({"propagate"}) && !outer.is_set && !inner.is_set) continue;
      findings.add(
          hop, level,
          {.kind = Kind::stacked_retries,
           .line = level.line_among({"propagate", "endpoints"}),
           .reason = fmt::format("it does not propagate{}, so the attempts of {} multiply those of {}",
                                 level.sets({"propagate"}) ? "" : " towards https://", outer.hop->name(),
                                 inner.hop->name()),
           .mend = "set `propagate: true`, or `retry: off` on one of the two"});
    }
  }
}

/// The last hop to set or lower an allowance.
struct Lender {
  const Hop* hop = nullptr;
  bool keeps_some = false;
};

/// The allowances that first attempts can arrive with. There are only four.
using Offers = std::map<std::optional<std::uint8_t>, Lender>;

void find_override(const Hop& hop, const Level& level, const Offers& offers, Findings& findings) {
  const auto least = offers.upper_bound(std::nullopt);
  if (!level.sets({"retry.attempts"}) || least == offers.end()) return;
  const auto& [retries, lender] = *least;
  const std::uint32_t attempts = 1U + hop.allowance(level, {.safety = Safety::idempotent}, retries).kept;
  if (attempts >= level.attempts()) return;
  const std::string above = lender.hop->name();
  findings.add(
      hop, level,
      {.kind = Kind::attempts_overridden,
       .line = level.line_among({"retry.attempts"}),
       .reason =
           fmt::format("it asks for {} attempts, but gets only {} {}", level.attempts(), attempts,
                       lender.keeps_some ? "under a request that " + above +
                                               " may retry, since that hop takes the chain's retries first"
                                         : "from the allowance of the chain that starts at " + above),
       .mend = lender.keeps_some
                   ? "retry in one place: remove `retry.attempts` here, or set `retry: off` on " + above
                   : fmt::format("lower `retry.attempts` to {}", attempts)});
}

void pass_offers(const Hop& hop, const Level& level, const Offers& offers, Offers& passed) {
  for (const Request& request : level.requests) {
    for (const auto& [retries, lender] : offers) {
      const auto [kept, lent] = hop.allowance(level, request, retries);
      passed.emplace(level.rules.propagate ? std::optional{lent} : std::nullopt,
                     retries == lent ? lender : Lender{.hop = &hop, .keeps_some = kept > 0});
    }
  }
}

}  // namespace

void find_in_retries(const System& system, Findings& findings) {
  std::vector<Offers> offers(system.junctions.size());
  for (const Hop& hop : system.hops) {
    if (system.junctions[hop.from].is_entry) offers[hop.from].emplace(std::nullopt, Lender{});
    for (const Level& level : hop.levels) {
      find_storms(hop, level, findings);
      find_override(hop, level, offers[hop.from], findings);
      if (hop.to) pass_offers(hop, level, offers[hop.from], offers[*hop.to]);
    }
  }
  find_stacks(system, findings);
}

}  // namespace ballast::tools::check
