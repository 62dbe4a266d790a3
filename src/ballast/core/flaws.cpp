#include <cmath>
#include <set>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "ballast/core/inspection.hpp"

namespace ballast {
namespace {

using namespace std::chrono_literals;

constexpr int largest_count_window = 1'000'000;
constexpr std::uint32_t most_attempts = 100;
constexpr std::size_t most_endpoints = 10'000;

std::vector<Flaw> flaws_in_tenants(const PolicySettings& settings) {
  Inspection check{""};
  const std::string same = "must be the same in every stage, because a call has one tenant";
  check.require(!settings.bulkhead.is_per_tenant() || settings.bulkhead.per == settings.per(), "bulkhead.per",
                same);
  check.require(!settings.retry.is_per_tenant() || settings.retry.per == settings.per(), "retry.per", same);
  check.some(settings.max_tenants, "max_tenants");

  std::set<std::string_view> names;
  for (const TenantSettings& tenant : settings.tenants) {
    check.require(names.insert(tenant.name).second, "tenants", "names " + tenant.name + " twice");
    // A stage that is off needs nothing, so that a route can switch one off beneath inherited tenants.
    const auto needs = [&](bool sets, bool enabled, bool per_tenant, std::string_view stage) {
      check.require(
          !sets || !enabled || per_tenant, "tenants",
          "gives " + tenant.name + " its own limit, but " + std::string{stage} + " is not set `per` tenant");
    };
    needs(tenant.rate || tenant.burst, settings.rate_limit.enabled, settings.rate_limit.is_per_tenant(),
          "rate_limit");
    needs(tenant.limit.has_value(), settings.bulkhead.enabled, settings.bulkhead.is_per_tenant(), "bulkhead");
    needs(tenant.budget.has_value(), settings.retry.enabled, settings.retry.is_per_tenant(), "retry");

    const auto blame = [&](bool sets, const std::vector<Flaw>& flaws) {
      for (const Flaw& flaw : flaws) {
        check.require(!sets, "tenants",
                      "has a flaw in " + tenant.name + ": " + flaw.key + " " + flaw.message);
      }
    };
    blame(tenant.rate || tenant.burst, flaws_in(tenant.apply_to(settings.rate_limit)));
    blame(tenant.limit.has_value(), flaws_in(tenant.apply_to(BulkheadSettings{})));
    blame(tenant.budget.has_value(), flaws_in(RetrySettings{.budget = tenant.budget}));
  }
  return check.flaws();
}

}  // namespace

std::vector<Flaw> flaws_in(const RateLimitSettings& settings) {
  if (!settings.enabled) return {};
  Inspection check{"rate_limit."};
  if (!settings.rate) {
    check.require(!settings.burst && !settings.max_wait && settings.per.empty() &&
                      settings.algorithm == RateAlgorithm::token_bucket,
                  "rate", "must be set, as in 100/s");
    return check.flaws();
  }
  const auto [calls, per] = *settings.rate;
  const double each_second = calls / in_seconds(per);
  check.require(calls > 0 && each_second >= 1e-7 && each_second <= 1e9, "rate",
                "must be between one call in 100 days and 1000000000/s");
  if (settings.algorithm == RateAlgorithm::sliding_window) {
    check.require(calls == std::floor(calls), "rate", "must be a whole number of calls for a sliding window");
  }
  if (settings.burst) {
    check.some(*settings.burst, "burst");
    check.require(settings.algorithm == RateAlgorithm::token_bucket, "burst",
                  "applies only to the token_bucket algorithm");
  }
  if (settings.max_wait) {
    check.not_negative(*settings.max_wait, "max_wait");
    check.require(settings.algorithm == RateAlgorithm::leaky_bucket, "max_wait",
                  "applies only to the leaky_bucket algorithm");
  }
  return check.flaws();
}

std::vector<Flaw> flaws_in(const BreakerSettings& settings) {
  if (!settings.enabled) return {};
  Inspection check{"breaker."};
  check.share(settings.failure_rate, "failure_rate");
  check.share(settings.slow_rate, "slow_rate");
  if (settings.slow_call) check.positive(*settings.slow_call, "slow_call");
  check.some(settings.min_calls, "min_calls");
  check.positive(settings.open_for, "open_for");
  check.some(settings.probes, "probes");
  if (const auto* calls = std::get_if<int>(&settings.window)) {
    check.require(*calls > 0 && *calls <= largest_count_window, "window",
                  "must hold from 1 to " + std::to_string(largest_count_window) + " calls");
    check.require(*calls <= 0 || std::cmp_greater_equal(*calls, settings.min_calls), "window",
                  "must hold at least min_calls (" + std::to_string(settings.min_calls) +
                      "), or the breaker could never open");
  } else {
    check.positive(std::get<Duration>(settings.window), "window");
  }
  return check.flaws();
}

std::vector<Flaw> flaws_in(const BulkheadSettings& settings) {
  if (!settings.enabled) return {};
  Inspection check{"bulkhead."};
  check.some(settings.limit.fixed.value_or(1), "limit");
  if (settings.total) {
    check.some(*settings.total, "total");
    check.require(!settings.per.empty(), "total", "applies only to a bulkhead that is set `per` tenant");
  }
  check.not_negative(settings.max_wait, "max_wait");
  return check.flaws();
}

std::vector<Flaw> flaws_in(const RetrySettings& settings) {
  if (!settings.enabled) return {};
  Inspection check{"retry."};
  check.require(settings.attempts >= 1 && settings.attempts <= most_attempts, "attempts",
                "must be from 1 to " + std::to_string(most_attempts) + ", the first included");
  check.positive(settings.attempt_timeout.fixed.value_or(forever), "attempt_timeout");
  check.not_negative(settings.backoff, "backoff");
  check.require(settings.multiplier >= 1 && std::isfinite(settings.multiplier), "multiplier",
                "must be at least 1");
  check.require(settings.max_backoff >= settings.backoff, "backoff",
                "must not be longer than max_backoff (1s unless set)");
  if (settings.budget) {
    check.require(*settings.budget >= 0 && *settings.budget <= 1, "budget", "must be from 0% to 100%");
  }
  check.require(settings.budget || settings.per.empty(), "per", "needs a budget to divide");
  return check.flaws();
}

std::vector<Flaw> flaws_in(const HedgeSettings& settings) {
  if (!settings.enabled) return {};
  Inspection check{"hedge."};
  check.share(settings.budget, "budget");
  if (!settings.after) return check.flaws();
  check.require(!settings.tied, "after", "does not apply to tied requests, which are sent at once");
  if (const auto* percentile = std::get_if<Percentile>(&*settings.after)) {
    check.require(percentile->share >= 0.5 && percentile->share < 1, "after",
                  "must be from p50 to below p100");
  } else {
    check.positive(std::get<Duration>(*settings.after), "after");
  }
  return check.flaws();
}

std::vector<Flaw> flaws_in(const PolicySettings& settings) {
  Inspection check{""};
  check.require(settings.endpoints.size() <= most_endpoints, "endpoints",
                "must number at most " + std::to_string(most_endpoints));
  check.require(settings.zones.empty() || settings.zones.size() == settings.endpoints.size(), "zones",
                "must name one for each endpoint");
  check.include(flaws_in(settings.rate_limit));
  check.include(flaws_in(settings.breaker));
  check.include(flaws_in(settings.bulkhead));
  check.positive(settings.timeout, "timeout");
  check.positive(settings.connect_timeout, "connect_timeout");
  check.not_negative(settings.reserve, "reserve");
  check.include(flaws_in(settings.retry));
  check.include(flaws_in(settings.hedge));
  check.include(flaws_in_tenants(settings));
  check.some(settings.max_streams, "max_streams");
  return check.flaws();
}

void refuse(const std::vector<Flaw>& flaws) {
  if (flaws.empty()) return;
  std::string text;
  for (const auto& [key, message] : flaws) {
    text.append(text.empty() ? "" : "; ").append(key).append(" ").append(message);
  }
  throw std::invalid_argument{text};
}

}  // namespace ballast
