#include <cmath>
#include <stdexcept>
#include <string>

#include <gtest/gtest.h>

#include "ballast/core/pipeline.hpp"
#include "support.hpp"

namespace ballast::test {
namespace {

std::string flawed_keys(const PolicySettings& settings) {
  std::string keys;
  for (const Flaw& flaw : flaws_in(settings)) keys += (keys.empty() ? "" : " ") + flaw.key;
  return keys;
}

TEST(Settings, TheDefaultsAndStagesThatAreOffHaveNoFlaws) {
  EXPECT_EQ(flawed_keys({}), "");
  EXPECT_EQ(flawed_keys({.breaker = {.probes = 0, .enabled = false}, .timeout = forever, .retry = off}), "");
}

TEST(Settings, EveryFlawIsNamedAtOnce) {
  EXPECT_EQ(flawed_keys({.breaker = {.failure_rate = 50, .probes = 0},
                         .bulkhead = {.limit = 0},
                         .timeout = 0s,
                         .retry = {.attempts = 0, .backoff = 2s}}),
            "breaker.failure_rate breaker.probes bulkhead.limit timeout retry.attempts retry.backoff");
}

TEST(Settings, NotANumberIsAFlaw) {
  const double nan = std::nan("");
  EXPECT_EQ(flawed_keys({.rate_limit = {.rate = per_second(nan)},
                         .breaker = {.slow_rate = nan},
                         .retry = {.multiplier = nan, .budget = nan}}),
            "rate_limit.rate breaker.slow_rate retry.multiplier retry.budget");
}

TEST(Settings, AKeyThatWouldHaveNoEffectIsAFlaw) {
  EXPECT_EQ(flawed_keys({.rate_limit = {.burst = 5}}), "rate_limit.rate");
  EXPECT_EQ(flawed_keys({.rate_limit = {.rate = per_second(1), .max_wait = 1s}}), "rate_limit.max_wait");
  EXPECT_EQ(flawed_keys({.breaker = {.window = 19}}), "breaker.window");
}

TEST(Settings, HedgingAndTenantsHaveFlawsToo) {
  EXPECT_EQ(flawed_keys({.hedge = {.after = Percentile{95}, .budget = 0}}), "hedge.budget hedge.after");
  EXPECT_EQ(flawed_keys({.hedge = {.after = 1s, .tied = true}}), "hedge.after");
  EXPECT_EQ(flawed_keys({.bulkhead = {.total = 5}}), "bulkhead.total");
  EXPECT_EQ(flawed_keys({.bulkhead = {.per = "a"}, .retry = {.per = "b"}}), "retry.per");
  EXPECT_EQ(flawed_keys({.tenants = {{.name = "a", .limit = 1}}}), "tenants");
  EXPECT_EQ(flawed_keys({.tenants = {{.name = "a"}, {.name = "a"}}}), "tenants");
}

// `.retry = false` would otherwise set the stage's first number.
template <class Stage>
concept TakesABool = requires { Stage{false}; };
static_assert(!TakesABool<RateLimitSettings> && !TakesABool<BreakerSettings> &&
              !TakesABool<BulkheadSettings> && !TakesABool<RetrySettings> && !TakesABool<HedgeSettings>);

TEST(Settings, APipelineRefusesFlaws) {
  EXPECT_THROW(Pipeline({.connect_timeout = -1s}), std::invalid_argument);
}

}  // namespace
}  // namespace ballast::test
