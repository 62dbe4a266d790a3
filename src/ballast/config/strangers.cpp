#include "ballast/config/strangers.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "ballast/config/slips.hpp"

namespace ballast::config {
namespace {

/// What other tools call a key, and the key.
constexpr auto synonyms = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"retries", "retry"},
    {"retry_policy", "retry"},
    {"max_attempts", "retry.attempts"},
    {"max_retries", "retry.attempts"},
    {"retries", "retry.attempts"},
    {"per_try_timeout", "retry.attempt_timeout"},
    {"timeout", "retry.attempt_timeout"},
    {"delay", "retry.backoff"},
    {"retry_on", "retry.statuses"},
    {"circuit_breaker", "breaker"},
    {"threshold", "breaker.failure_rate"},
    {"failure_threshold", "breaker.failure_rate"},
    {"reset_timeout", "breaker.open_for"},
    {"rate_limiter", "rate_limit"},
    {"throttle", "rate_limit"},
    {"limit", "rate_limit.rate"},
    {"concurrency", "bulkhead.limit"},
    {"max_concurrent_calls", "bulkhead.limit"},
    {"hedging", "hedge"},
    {"delay", "hedge.after"},
    {"deadline", "timeout"},
    {"upstream", "endpoints"},
    {"servers", "endpoints"},
    {"url", "endpoints"},
    {"upstreams", "dependencies"},
    {"dependency", "dependencies"},
    {"path", "match"},
    {"cache", "stale"},
    {"cwd", "directory"},
    {"workdir", "directory"},
    {"working_dir", "directory"},
    {"working_directory", "directory"},
    {"az", "zone"},
    {"membership", "members"},
    {"discovery", "members"},
    {"join", "members.seeds"},
    {"peers", "members.seeds"},
    {"listen", "members.gossip"},
    {"store", "members.coordinator"},
    {"database", "store"},
    {"fencing", "fence"},
    {"cmd", "command"},
    {"environment", "env"},
    {"working_dir", "directory"},
    {"startup_probe", "startup"},
    {"liveness_probe", "liveness"},
    {"readiness_probe", "readiness"},
    {"initial_delay", "delay"},
    {"path", "http"},
    {"period", "interval"},
    {"failure_threshold", "failures"},
    {"unhealthy_threshold", "failures"},
    {"success_threshold", "successes"},
    {"healthy_threshold", "successes"},
});

/// A guess that renaming does not mend. The advice holds wherever `sibling` is a key.
struct Guess {
  std::string_view key;
  std::string_view sibling;
  std::string_view advice;
};

constexpr auto guesses = std::to_array<Guess>({
    {.key = "tls", .sibling = "plain", .advice = "to check without the endpoints' TLS, write `plain: true`"},
    {.key = "observe", .sibling = "mode", .advice = "write `mode: observe`"},
    {.key = "bulkhead.adaptive", .sibling = "limit", .advice = "write `limit: adaptive`"},
    {.key = "rate_limit", .sibling = "rate", .advice = "write `rate:` here, as in {rate: 500/s}"},
    {.key = "password", .sibling = "store", .advice = "set the environment variable PGPASSWORD"},
    {.key = "admin_token", .sibling = "admin", .advice = "set the environment variable BALLAST_ADMIN_TOKEN"},
    {.key = "members.key",
     .sibling = "key_file",
     .advice = "set `key_file`, or the environment variable BALLAST_GOSSIP_KEY"},
});

/// For "retry.attempts" this is "retry.", and for "timeout" it is empty.
std::string_view prefix_of(std::string_view name) { return name.substr(0, name.rfind('.') + 1); }
std::string_view leaf_of(std::string_view name) { return name.substr(prefix_of(name).size()); }

std::string home_of(const Key& key) {
  if (const auto prefix = prefix_of(key.name); !prefix.empty()) {
    return "under " + shown(prefix.substr(0, prefix.size() - 1));
  }
  switch (key.place) {
    case Place::elsewhere: break;
    case Place::file: return "at the top level";
    case Place::dependency: return "in a dependency or `inbound`";
    case Place::gateway: return "in `gateway`";
    case Place::gateway_route: return "in a route of `gateway`";
    case Place::supervisor: return "in `supervise`";
    case Place::child: return "in an item of `children`";
    case Place::child_probe: return "in a child's probe";
    case Place::route: return "in a route";
    case Place::policy: return "directly in a dependency, a route, `inbound` or `defaults`";
    case Place::fallback: return "under `fallback`";
    case Place::static_reply: return "under `static`";
    case Place::queue: return "under `queue`";
    case Place::endpoint: return "in an item of `endpoints`";
    case Place::health_check: return "under `health_check`";
    case Place::tenant: return "under a tenant's name in `tenants`";
  }
  return {};
}

/// Every place that has a key called `name`.
std::string homes_of(std::string_view name) {
  std::string homes;
  for (const Key& key : declared_keys()) {
    if (leaf_of(key.name) == name) homes.append(homes.empty() ? "" : " or ").append(home_of(key));
  }
  return homes;
}

/// The same for max_attempts, max-attempts and maxAttempts.
std::string bare(std::string_view word) {
  std::string letters = lower_case(word);
  std::erase_if(letters, [](char letter) { return letter == '_' || letter == '-'; });
  return letters;
}

/// The key among `keys` that other tools call `word`, and whose stage is `prefix`; or, without one, any.
std::optional<std::string_view> synonym_of(std::string_view word, std::optional<std::string_view> prefix,
                                           std::span<const Key> keys) {
  for (const auto& row : synonyms) {
    const std::string_view name = row.second;
    if (bare(row.first) == bare(word) && prefix.value_or(prefix_of(name)) == prefix_of(name) &&
        std::ranges::find(keys, name, &Key::name) != keys.end()) {
      return name;
    }
  }
  return std::nullopt;
}

std::optional<std::string_view> advice_on(const std::string& word, const std::string& prefix,
                                          std::span<const Key> keys) {
  for (const auto& [key, sibling, advice] : guesses) {
    const std::string name = prefix + std::string{sibling};
    if ((key == word || key == prefix + word) && std::ranges::find(keys, name, &Key::name) != keys.end())
      return advice;
  }
  return std::nullopt;
}

std::string nested(std::string_view name) {
  return shown(std::string{name.substr(0, name.find('.'))} + ": {" + std::string{leaf_of(name)} + ": ...}");
}

}  // namespace

std::string report_stranger(const Field& mapping, const Entry& entry, const std::string& prefix,
                            std::span<const Key> keys) {
  const auto explain = [&](const std::string& message, std::string_view meant = "") {
    mapping.report->add(entry.line, message);
    return std::string{meant};
  };
  const std::string name = prefix + entry.key;
  const std::string unknown = "unknown key " + shown(entry.key) + "; ";
  if (const auto key = assigned_key(entry.key))
    return explain(unknown + std::string{use_a_colon}, prefix + std::string{*key});
  if (const auto advice = advice_on(entry.key, prefix, keys)) return explain(unknown + std::string{*advice});
  if (const auto meant = synonym_of(entry.key, prefix, keys))
    return explain(unknown + "did you mean " + shown(leaf_of(*meant)) + "?", *meant);
  if (const auto homes = homes_of(entry.key); !homes.empty() && keys.front().place != Place::elsewhere)
    return explain(shown(entry.key) + " does not belong here; it goes " + homes);
  if (std::ranges::find(keys, name, &Key::name) != keys.end())
    return explain(unknown + "nest it, as in " + nested(name));
  if (const auto meant = synonym_of(entry.key, std::nullopt, keys); meant && prefix.empty())
    return explain(unknown + "did you mean " + nested(*meant) + "?");
  if (entry.key == "enabled" && !prefix.empty() && mapping.key != "force")
    return explain(unknown + "remove it, or write " + shown(mapping.key + ": off"));

  std::vector<std::string_view> siblings;
  for (const Key& key : keys) {
    if (prefix_of(key.name) == prefix) siblings.push_back(leaf_of(key.name));
  }
  const auto mend = entry.key.contains(':') ? "put a space after the colon" : suggestion(entry.key, siblings);
  const auto meant = closest(entry.key, siblings);
  return explain(unknown + mend, meant ? prefix + std::string{*meant} : "");
}

}  // namespace ballast::config
