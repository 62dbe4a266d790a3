// Writes that could run twice.

#include <algorithm>

#include <fmt/format.h>

#include "ballast/config/quantities.hpp"
#include "ballast/config/routes.hpp"
#include "ballast/tools/check/findings.hpp"

namespace ballast::tools::check {
namespace {

bool resends(const Level& level, const Request& request) {
  return !request.is_read && request.safety != Safety::write &&
         (level.retries() || config::queue_in(level.rules) != nullptr);
}

/// The levels of `callee` that could take a write of `sender`.
std::vector<const Level*> receivers_of(const Level& sender, const Hop& callee) {
  std::vector<const Level*> receivers;
  for (const Level& level : callee.levels) {
    const bool methods_meet = level.method.empty() || sender.method.empty() || level.method == sender.method;
    if (level.match.empty() || !methods_meet) continue;
    const bool takes_path = config::covers(level.path, sender.path);
    const bool paths_meet = takes_path || config::covers(sender.path, level.path) ||
                            (level.path.contains('*') && sender.path.contains('*'));
    if (paths_meet && !std::ranges::all_of(level.requests, &Request::is_read)) receivers.push_back(&level);
    if (takes_path && (level.method.empty() || level.method == sender.method)) return receivers;
  }
  receivers.push_back(&callee.levels.front());
  return receivers;
}

/// Which request takes which route is not known, so one guarded route that could take it is enough.
bool deduplicates(const Hop* inbound, const Level& sender, bool has_key) {
  return inbound != nullptr && std::ranges::any_of(receivers_of(sender, *inbound), [&](const Level* level) {
           const config::Idempotency& keys = level->rules.idempotency;
           return (keys.enabled && (has_key || keys.required)) || level->rules.one_time_token.enabled;
         });
}

void find_duplicates(const System& system, const Hop& hop, const Level& level, Findings& findings) {
  // Requests without a key come first, and are the harder ones to deduplicate.
  const auto risky = std::ranges::find_if(
      level.requests, [&](const Request& one) { return !one.is_harmless && resends(level, one); });
  if (risky == level.requests.end()) return;
  const std::optional<std::size_t> callee = hop.edge != nullptr ? hop.edge->callee : std::nullopt;
  if (callee && deduplicates(system.inbound_of(*callee), level, risky->has_key)) return;
  Finding finding{.kind = Kind::duplicate_writes, .line = level.line_among({"idempotent"})};
  if (!risky->has_key) {
    finding.reason = "a write is sent again after it may have run, even without a key to deduplicate it by";
    finding.mend =
        "use `idempotent: keyed` with a callee that keeps keys, or `read_only: true` on the routes that only "
        "read";
  } else if (callee && !system.graph.services[*callee].file.gateway) {
    finding.reason =
        fmt::format("a write with a key is sent again after it may have run, but {} keeps no keys for it",
                    config::visible(system.graph.services[*callee].path));
    finding.mend = "set `idempotency: on` in that file's `inbound`, or remove `idempotent` here";
  } else {
    return;  // `keyed` is the file's word that a callee of which nothing is known keeps keys
  }
  findings.add(hop, level, std::move(finding));
}

/// How long after a write its repeat can still arrive.
struct RetryWindow {
  Duration span{};
  const Hop* hop = nullptr;
  std::string_view cause{};

  void widen(const RetryWindow& other) {
    if (other.span > span && other.span != forever) *this = other;
  }
};

RetryWindow window_of(const Hop& hop, const Level& level) {
  RetryWindow window;
  if (std::ranges::none_of(level.requests, [&](const Request& one) { return resends(level, one); }))
    return window;
  const Duration timeout = level.timeout() == forever ? level.retry_time() : level.timeout();
  if (level.retries()) window.widen({.span = timeout, .hop = &hop, .cause = "may retry a write for"});
  if (const auto* queue = config::queue_in(level.rules))
    window.widen({.span = queue->max_age, .hop = &hop, .cause = "may deliver a queued write again for"});
  return window;
}

void find_short_retention(const Hop& hop, const Level& level, RetryWindow window, Findings& findings) {
  const config::Idempotency& keys = level.rules.idempotency;
  window.widen({.span = level.timeout(), .hop = &hop, .cause = "has callers wait for a lost reply for"});
  if (!keys.enabled || keys.ttl >= window.span) return;
  findings.add(
      hop, level,
      {.kind = Kind::short_key_retention,
       .line = level.line_among({"idempotency.ttl", "idempotency"}),
       .reason = fmt::format("keys are kept for {}, but {} {} {}, so a late repeat runs again",
                             config::duration_text(keys.ttl), window.hop == &hop ? "it" : window.hop->name(),
                             window.cause, config::duration_text(window.span)),
       .mend = "raise `idempotency.ttl` beyond " + config::duration_text(window.span)});
}

}  // namespace

void find_in_writes(const System& system, Findings& findings) {
  std::vector<RetryWindow> windows(system.junctions.size());
  for (const Hop& hop : system.hops) {
    for (const Level& level : hop.levels) {
      find_duplicates(system, hop, level, findings);
      find_short_retention(hop, level, windows[hop.from], findings);
      if (hop.to) windows[*hop.to].widen(window_of(hop, level));
    }
    // A repeat that is not answered from a key runs again, and so repeats its calls.
    const bool keeps_keys =
        std::ranges::any_of(hop.levels, [](const Level& level) { return level.rules.idempotency.enabled; });
    if (hop.to && !keeps_keys) windows[*hop.to].widen(windows[hop.from]);
  }
}

}  // namespace ballast::tools::check
