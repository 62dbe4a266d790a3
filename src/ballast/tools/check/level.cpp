#include "ballast/tools/check/level.hpp"

#include <algorithm>
#include <utility>

#include "ballast/config/reader.hpp"
#include "ballast/config/safety.hpp"
#include "ballast/core/breaker/breaker.hpp"
#include "ballast/core/retry/allowance.hpp"
#include "ballast/core/retry/backoff.hpp"

namespace ballast::tools::check {

Level::Level(config::Route route) : config::Route{std::move(route)} {
  using Methods = std::vector<std::string_view>;
  for (const std::string_view one : method.empty() ? Methods{"GET", "PUT", "POST"} : Methods{method}) {
    const bool reads = config::is_read(one, *this);
    for (const bool has_key : {false, true}) {
      const bool is_keyed = rules.idempotency.enabled && (has_key || rules.idempotency.required);
      // A sidecar that keeps a write's key or token never sends it twice.
      const bool is_guarded = !reads && (is_keyed || rules.one_time_token.enabled);
      requests.push_back({.is_read = reads,
                          .has_key = has_key,
                          .is_harmless = reads || config::safety_of(one, false, {}) != Safety::write,
                          .safety = is_guarded ? Safety::write : config::safety_of(one, has_key, *this)});
    }
  }
}

int Level::line_among(std::initializer_list<std::string_view> keys) const {
  const auto* const key =
      std::ranges::find_if(keys, [&](std::string_view one) { return lines.contains(one); });
  return config::line_of(key == keys.end() ? "" : *key, lines);
}

bool Level::sets(std::initializer_list<std::string_view> keys) const {
  return std::ranges::any_of(keys, [&](std::string_view key) { return lines.contains(key); });
}

std::uint32_t Level::attempts() const {
  const bool resends =
      std::ranges::any_of(requests, [](const Request& one) { return one.safety != Safety::write; });
  return 1U + (resends ? Allowance::wanted_by(policy().retry) : 0U);
}

bool Level::hedges(const Request& request) const {
  return policy().hedge.is_on() && request.safety == Safety::read_only;
}

Duration Level::timeout() const { return rules.streaming.value_or(false) ? forever : policy().timeout; }

Duration Level::attempt_timeout() const {
  const bool applies = policy().retry.enabled && !rules.streaming.value_or(false);
  return applies ? policy().retry.attempt_timeout.fixed.value_or(forever) : forever;
}

Duration Level::busy_time() const { return scaled(attempt_timeout(), attempts()); }

Duration Level::backoff_time() const {
  return retries() ? Backoff::longest_in_all(policy().retry) : Duration{};
}

Duration Level::retry_time() const { return between({}, after(Instant{busy_time()}, backoff_time())); }

Duration usual_slow_call(Duration timeout) { return Breaker{{}, timeout}.slow_call(); }

}  // namespace ballast::tools::check
