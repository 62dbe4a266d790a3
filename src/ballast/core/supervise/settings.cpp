#include "ballast/core/supervise/settings.hpp"

#include "ballast/core/inspection.hpp"

namespace ballast {

std::vector<Flaw> flaws_in(const SupervisionRules& rules) {
  constexpr std::uint32_t most_restarts = 10'000;  // each is remembered
  Inspection check{""};
  check.require(rules.max_restarts <= most_restarts, "max_restarts", "must be at most 10000");
  check.positive(rules.within, "within");
  check.positive(rules.backoff, "backoff");
  check.require(rules.max_backoff >= rules.backoff, "max_backoff", "must be at least `backoff`");
  return check.flaws();
}

std::vector<Flaw> flaws_in(const ProbeRules& rules, ProbeRole role) {
  Inspection check{""};
  check.not_negative(rules.delay, "delay");
  check.positive(rules.interval, "interval");
  check.some(rules.thresholds.failures, "failures");
  check.some(rules.thresholds.successes, "successes");
  check.require(rules.thresholds.successes <= 1 || role == ProbeRole::readiness, "successes",
                "must be 1, except in a readiness probe");
  return check.flaws();
}

}  // namespace ballast
