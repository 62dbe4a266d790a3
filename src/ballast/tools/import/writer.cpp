#include "ballast/tools/import/writer.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "ballast/config/quantities.hpp"

namespace ballast::tools::importing {
namespace {

using config::duration_text;
using Pairs = std::vector<std::pair<std::string_view, std::string>>;

/// In quotes unless every YAML reader takes it for text. `${` is escaped, or it would name a variable.
std::string name_text(std::string_view name) {
  const std::string lower = config::lower_case(name);
  if (config::is_word(name, "-_.") && lower.front() >= 'a' && lower != "null" && !config::parse_switch(lower))
    return std::string{name};
  std::string text = "\"";
  for (std::string_view rest = name; !rest.empty(); rest.remove_prefix(1)) {
    if (rest.starts_with("${")) text += '$';
    if (rest.front() == '"' || rest.front() == '\\') text += '\\';
    text += rest.front();
  }
  return text + '"';
}

std::string percentage_text(double share) { return fmt::format("{:g}%", share * 100); }

std::string stage_text(std::string_view stage, const Pairs& pairs) {
  std::string text = pairs.empty() ? "" : fmt::format("    {}:\n", stage);
  for (const auto& [key, value] : pairs) text += fmt::format("      {}: {}\n", key, value);
  return text;
}

Pairs pairs_of(const RateLimitSettings& limit) {
  if (!limit.rate) return {};
  const auto [calls, per] = *limit.rate;
  Pairs pairs{{"rate", fmt::format("{:.0f}/{}", calls, per == Rate{}.per ? "s" : duration_text(per))}};
  if (limit.burst) pairs.emplace_back("burst", std::to_string(*limit.burst));
  if (limit.max_wait)
    pairs.insert(pairs.end(), {{"algorithm", "leaky_bucket"}, {"max_wait", duration_text(*limit.max_wait)}});
  return pairs;
}

Pairs pairs_of(const BreakerSettings& breaker) {
  Pairs pairs{{"failure_rate", percentage_text(breaker.failure_rate)}};
  if (breaker.slow_call) {
    pairs.insert(pairs.end(), {{"slow_call", duration_text(*breaker.slow_call)},
                               {"slow_rate", percentage_text(breaker.slow_rate)}});
  }
  const int* const calls = std::get_if<int>(&breaker.window);
  pairs.insert(pairs.end(), {{"min_calls", std::to_string(breaker.min_calls)},
                             {"window", calls != nullptr ? std::to_string(*calls)
                                                         : duration_text(std::get<Duration>(breaker.window))},
                             {"open_for", duration_text(breaker.open_for)},
                             {"probes", std::to_string(breaker.probes)}});
  if (breaker.mode == Mode::observe) pairs.emplace_back("mode", "observe");
  return pairs;
}

Pairs pairs_of(const BulkheadSettings& bulkhead) {
  if (bulkhead == BulkheadSettings{}) return {};
  Pairs pairs{{"limit", bulkhead.limit.fixed ? std::to_string(*bulkhead.limit.fixed) : "adaptive"}};
  if (bulkhead.max_wait > Duration::zero()) pairs.emplace_back("max_wait", duration_text(bulkhead.max_wait));
  if (bulkhead.max_queue != BulkheadSettings{}.max_queue)
    pairs.emplace_back("max_queue", std::to_string(bulkhead.max_queue));
  return pairs;
}

Pairs pairs_of(const RetrySettings& retry) {
  Pairs pairs{{"attempts", std::to_string(retry.attempts)}};
  if (*retry.attempt_timeout.fixed != forever)
    pairs.emplace_back("attempt_timeout", duration_text(*retry.attempt_timeout.fixed));
  pairs.insert(pairs.end(), {{"backoff", duration_text(retry.backoff)},
                             {"multiplier", fmt::to_string(retry.multiplier)},
                             {"max_backoff", duration_text(retry.max_backoff)}});
  if (retry.jitter != Jitter::full)
    pairs.emplace_back("jitter", retry.jitter == Jitter::none ? "none" : "equal");
  return pairs;
}

template <class Stage>
std::string stage_or_off(std::string_view name, const Stage& stage) {
  return stage.enabled ? stage_text(name, pairs_of(stage)) : fmt::format("    {}: off\n", name);
}

std::string dependency_text(const PolicySettings& policy) {
  return fmt::format("  {}:\n    # listen: 127.0.0.1:PORT\n    # endpoints: [HOST:PORT]\n",
                     name_text(policy.name)) +
         stage_or_off("rate_limit", policy.rate_limit) + stage_or_off("breaker", policy.breaker) +
         stage_or_off("bulkhead", policy.bulkhead) +
         fmt::format("    timeout: {}\n", duration_text(policy.timeout)) +
         stage_or_off("retry", policy.retry) +
         (policy.force.breaker == Force::open ? "    force: {breaker: open}\n" : "");
}

}  // namespace

std::string file_text(std::string_view service, std::span<const PolicySettings> policies) {
  std::string text = fmt::format(
      "# Imported from Resilience4j. Give each dependency its `listen`, which the service will call, and "
      "its\n"
      "# `endpoints`. Then run `ballast check` on this file.\n\nservice: {}\n\ndependencies:",
      name_text(service));
  for (const PolicySettings& policy : policies) text += "\n" + dependency_text(policy);
  return text;
}

}  // namespace ballast::tools::importing
