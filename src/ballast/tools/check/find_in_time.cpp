// Timeouts, and the breaker that judges by them.

#include <fmt/format.h>

#include "ballast/config/quantities.hpp"
#include "ballast/tools/check/findings.hpp"

namespace ballast::tools::check {
namespace {

using config::duration_text;

std::optional<Finding> overrun_in(const Level& level) {
  if (!level.retries() || level.timeout() == forever) return std::nullopt;
  const std::string timeout = duration_text(level.timeout());
  const std::string backoff = duration_text(level.backoff_time());
  if (level.attempt_timeout() == forever) {
    const std::initializer_list<std::string_view> keys{"retry.attempts", "retry.backoff", "retry.multiplier",
                                                       "retry.max_backoff"};
    if (!level.sets(keys) || level.backoff_time() < level.timeout()) return std::nullopt;
    return Finding{
        .kind = Kind::retries_overrun,
        .line = level.line_among(keys),
        .reason = fmt::format("the pauses between {} attempts alone can take {}, but the timeout is {}",
                              level.attempts(), backoff, timeout),
        .mend = "lower `retry.attempts` or `retry.backoff`, or raise `timeout`"};
  }
  if (level.retry_time() <= level.timeout()) return std::nullopt;
  const auto fitting = std::chrono::floor<std::chrono::milliseconds>(
      (level.timeout() - std::min(level.timeout(), level.backoff_time())) / level.attempts());
  return Finding{
      .kind = Kind::retries_overrun,
      .line = level.line_among({"retry.attempt_timeout"}),
      .reason = fmt::format("{} attempts of {} and up to {} of backoff need {}, but the timeout is {}",
                            level.attempts(), duration_text(level.attempt_timeout()), backoff,
                            duration_text(level.retry_time()), timeout),
      .mend = fmt::format("{}, make fewer attempts, or raise `timeout`",
                          fitting.count() > 0 ? "lower `retry.attempt_timeout` to " + duration_text(fitting)
                                              : "lower `retry.backoff`")};
}

std::optional<Finding> inner_timeout_in(const Hop& hop, const Level& level, const Limit& outer) {
  if (outer.time == forever || level.timeout() < outer.time || level.rules.streaming.value_or(false))
    return std::nullopt;
  // An `inbound` without a timeout of its own just follows its caller.
  const bool is_set = level.sets({"timeout"});
  if (!is_set && (!outer.is_set || hop.edge == nullptr)) return std::nullopt;
  return Finding{
      .kind = Kind::inner_timeout,
      .line = level.line_among({"timeout"}),
      .reason = fmt::format("its timeout is {}{}, but {} leaves it only {}, so the caller gives up first",
                            duration_text(level.timeout()), is_set ? "" : " by default", outer.hop->name(),
                            duration_text(outer.time)),
      .mend =
          fmt::format("set `timeout` below {}, or give the hop above more time; `--target` proposes a budget",
                      duration_text(outer.time))};
}

std::optional<Finding> few_samples_in(const Level& level) {
  const BreakerSettings& breaker = level.policy().breaker;
  const std::uint32_t enough = BreakerSettings{}.min_calls;
  if (!breaker.enabled || breaker.min_calls >= enough) return std::nullopt;
  const int* const window = std::get_if<int>(&breaker.window);
  const bool is_small = window != nullptr && std::cmp_less(*window, enough);
  return Finding{
      .kind = Kind::few_samples,
      .line = level.line_among({"breaker.min_calls"}),
      .reason = fmt::format(
          "the breaker may open after {} call{}, so one short hiccup can cut off a healthy dependency",
          breaker.min_calls, breaker.min_calls == 1 ? "" : "s"),
      .mend = fmt::format("raise `breaker.min_calls`{} to at least {}",
                          is_small ? " and `breaker.window`" : "", enough)};
}

std::optional<Finding> idle_slow_call_in(const Level& level) {
  const BreakerSettings& breaker = level.policy().breaker;
  const Duration longest = std::min(level.timeout(), level.busy_time());
  if (!breaker.enabled || !breaker.slow_call || *breaker.slow_call < longest) return std::nullopt;
  return Finding{
      .kind = Kind::slow_call_never_fires,
      .line = level.line_among({"breaker.slow_call"}),
      .reason = fmt::format("a call counts as slow after {}, but {} at {}", duration_text(*breaker.slow_call),
                            longest < level.timeout() ? "its attempts together end" : "the timeout ends it",
                            duration_text(longest)),
      .mend = fmt::format("lower `breaker.slow_call`, say to {}", duration_text(usual_slow_call(longest)))};
}

}  // namespace

void find_in_time(const System& system, std::span<const Limit> limits, Findings& findings) {
  for (const Hop& hop : system.hops) {
    for (const Level& level : hop.levels) {
      for (const auto& finding : {overrun_in(level), inner_timeout_in(hop, level, limits[hop.from]),
                                  few_samples_in(level), idle_slow_call_in(level)}) {
        if (finding) findings.add(hop, level, *finding);
      }
    }
  }
}

}  // namespace ballast::tools::check
