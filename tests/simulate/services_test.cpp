// The services, the load and the timeline, against what arithmetic and queueing theory say.

#include "support.hpp"

namespace ballast::tools::simulate {
namespace {

TEST(Services, OneWorkerQueuesAsTheoryHasIt) {
  // Here the time in the system is exponential, with a mean of 1 / (100 - 50) s.
  expect_to_hold(R"(
duration: 300s
network: 0s
sidecars: {service: a, dependencies: {b: {}}}
services: {b: {workers: 1, latency: {mean: 10ms}}}
load: {to: b, rate: 50/s}
expect: {p50: 13ms to 14.8ms, p95: 54ms to 66ms, goodput: 48.5/s to 51.5/s}
)");
}

TEST(Services, WithoutAQueueTheyRefuseErlangsShare) {
  // Two workers under a load of two lose 2 / (1 + 2 + 2).
  expect_to_hold(R"(
sidecars: {service: a, dependencies: {b: {}}}
services: {b: {workers: 2, queue: 0, latency: 20ms}}
load: {to: b, rate: 100/s}
expect: {success: 58% to 62%}
)");
}

TEST(Services, TakeAsLongAsTheirDistributionsSay) {
  expect_to_hold(R"(
network: 0s
sidecars: {service: a, dependencies: {b: {}}}
load: {to: b, rate: 100/s}
variants:
  log-normal:
    services: {b: {latency: {median: 10ms, p99: 40ms}}}
    expect: {p50: 9.6ms to 10.4ms, p99: 36ms to 44ms}
  uniform:
    services: {b: {latency: {min: 10ms, max: 30ms}}}
    expect: {p50: 19.4ms to 20.6ms, p999: 29.5ms to 30ms}
  a delay holds no worker:
    services: {b: {workers: 1, delay: 1s}}
    expect: {p99: 1s to 1s, success: at least 100%}
)");
}

TEST(Services, CallInTurnOrAtOnceAndByRoute) {
  expect_to_hold(R"(
duration: 1s
network: 1ms
sidecars: {service: a, dependencies: {b: {}, c: {}}}
services: {b: {latency: 10ms}, c: {latency: 20ms, routes: {match: POST /heavy/*, latency: 90ms}}}
load: {to: a, rate: 50/s}
variants:
  in turn: {expect: {p50: 36ms to 36ms}}
  at once: {services: {a: {calls: [[b, c]]}}, expect: {p50: 24ms to 24ms}}
  heavy: {load: {request: POST /heavy/1}, expect: {p50: 106ms to 106ms}}
  none: {services: {a: {routes: {match: GET, calls: []}}}, expect: {p50: 2ms to 2ms}}
)");
}

TEST(Services, FinishOrDropWhatIsAbandoned) {
  expect_to_hold(R"(
duration: 20s
warm_up: 10s
sidecars: {service: a, dependencies: {b: {timeout: 100ms, retry: off, breaker: off}}}
services: {b: {workers: 1, latency: 10ms}}
load: {to: a, rate: 100/s}
timeline: {at: 0s, for: 5s, rate: 300/s}
variants:
  finish: {expect: {success: at most 0%, wasted: at least 100%}}
  drop: {services: {b: {abandoned: drop}}, expect: {success: at least 70%, wasted: at most 30%}}
)");
}

TEST(Timeline, ChangesOverlapAndEnd) {
  expect_to_hold(R"(
duration: 40s
network: 0s
sidecars: {service: a, dependencies: {b: {}}}
services: {b: {replicas: 4, latency: 1ms}}
load: {to: b, rate: 100/s}
timeline:
  - {at: 10s, for: 20s, service: b, latency: 5ms}
  - {at: 20s, for: 5s, service: b, replicas: 50%, first: 3, errors: 100%}
  - {at: 20s, for: 5s, rate: 400/s}
windows: {one: {from: 10s, to: 19s}, both: {from: 20s, to: 25s}, none: {from: 30s}}
expect:
  - {window: one, p50: 5ms to 5ms, success: at least 100%}
  - {window: both, p50: 5ms to 5ms, success: 46% to 54%, requests: 1850 to 2150}
  - {window: none, p99: 1ms to 1ms, requests: 900 to 1100}
  - recovery: at most 0s
)");
}

TEST(Timeline, AReplicaThatGoesDownLosesWhatItHadAndComesBackWhole) {
  expect_to_hold(R"(
duration: 3s
network: 0s
sidecars: {service: a, dependencies: {b: {}}}
services: {b: {workers: 2, latency: 400ms}}
load: {to: b, rate: 0/s}
timeline: [{at: 0s, burst: 10}, {at: 500ms, for: 1s, service: b, state: down}, {at: 2s, burst: 2}]
windows: {first: {to: 1s}, second: {from: 1s}}
expect:
  - {window: first, success: 20% to 20%, p99: at most 500ms}
  - {window: second, success: at least 100%, p99: at most 400ms}
)");
}

TEST(Recovery, WaitsForTheBreakerToClose) {
  expect_to_hold(R"(
duration: 40s
sidecars: {service: a, dependencies: {b: {retry: off, breaker: {window: 1s}, fallback: {static: {body: x}}}}}
load: {to: a, rate: 100/s}
timeline: {at: 10s, for: 2s, service: b, errors: 100%}
expect: {recovery: 8s to 9.5s, success: at least 100%}
)");
}

constexpr const char* chancy = R"(
duration: 5s
sidecars: {service: a, dependencies: {b: {hedge: {after: p90}, bulkhead: {limit: 4, max_wait: 20ms}}}}
services: {b: {replicas: 3, workers: 2, errors: 10%, latency: {mean: 10ms}}}
load: {to: a, rate: 200/s}
variants: {one: {}, other: {policies: {a/b: {retry: off}}}}
)";

TEST(Seed, RepeatsExactlyAndGivesEachVariantTheSameUsers) {
  const Played played{chancy};
  const Plan& plan = played.scenario.variants.front();
  EXPECT_TRUE(run(plan, 1) == played.results[0]);
  EXPECT_FALSE(run(plan, 2) == played.results[0]);
  EXPECT_FALSE(played.results[0].windows == played.results[1].windows);
  EXPECT_TRUE(std::ranges::equal(played.results[0].slices, played.results[1].slices, {}, &Slice::requests,
                                 &Slice::requests));
}

TEST(Progress, RisesWithinTheRun) {
  const Loaded loaded =
      parse("{sidecars: {service: a, dependencies: {b: }}, load: {to: b, rate: 1000/s}}", "a");
  std::vector<double> shares;
  static_cast<void>(run(loaded.value().variants.front(), 1, [&](double share) { shares.push_back(share); }));
  ASSERT_GE(shares.size(), 2U);
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_LE(shares.back(), 1);
}

}  // namespace
}  // namespace ballast::tools::simulate
