// The simulated sidecar, against what the manual says of the real one.

#include "support.hpp"

namespace ballast::tools::simulate {
namespace {

TEST(Hops, TheTimeThatAServiceSpendsIsDeductedOnlyBehindInbound) {
  expect_to_hold(R"(
duration: 1s
sidecars:
  - {service: a, dependencies: {b: {timeout: 100ms, retry: off, breaker: off}}}
  - {service: b, inbound: {}, dependencies: {c: {breaker: off}}}
services: {b: {latency: 150ms}}
load: {to: a, rate: 50/s}
variants:
  ticket: {expect: {service: c, requests: at most 0}}
  no baggage: {services: {b: {baggage: off}}, expect: {service: c, amplification: 1 to 1}}
  no propagation: {policies: {b/inbound: {propagate: off}}, expect: {service: c, amplification: 1 to 1}}
  no inbound:
    sidecars:
      - {service: a, dependencies: {b: {timeout: 100ms, retry: off, breaker: off}}}
      - {service: b, dependencies: {c: {breaker: off}}}
    expect: {service: c, amplification: 1 to 1}
)");
}

TEST(Hops, AReserveLeavesTimeForAPartialAnswer) {
  expect_to_hold(R"(
duration: 1s
network: 0s
sidecars: {service: b, inbound: {timeout: 200ms, reserve: 50ms}, dependencies: {c: {criticality: weak, breaker: off}}}
services: {c: {state: hung}}
load: {to: b, rate: 50/s}
expect: {success: at least 100%, degraded: at least 100%, p99: 150ms to 150ms}
)");
}

TEST(Hops, ShareOneAllowanceAndRepeatNoWrite) {
  expect_to_hold(R"(
duration: 1s
sidecars: [{service: a, dependencies: {b: {}}}, {service: b, inbound: {}, dependencies: {c: {}}}]
policies: {"*": {breaker: off, retry: {budget: off}}}
services: {c: {errors: 100%}}
load: {to: a, rate: 50/s}
variants:
  read: {expect: {service: c, amplification: 3 to 3}}
  no baggage: {services: {b: {baggage: off}}, expect: {service: c, amplification: 9 to 9}}
  write: {load: {request: POST}, expect: {service: c, amplification: 1 to 1}}
  lent below a write:
    load: {request: POST}
    services: {b: {calls: {to: c, request: GET}}}
    expect: [{service: b, amplification: 1 to 1}, {service: c, amplification: 3 to 3}]
  keyed:
    load: {request: POST, key: on}
    policies: {b/c: {idempotent: keyed}}
    expect: {service: c, amplification: 3 to 3}
  by route:
    load: {request: POST /search}
    policies: {a/b: {routes: {match: POST /search, read_only: true, retry: {attempts: 2}}}}
    expect: {service: c, amplification: 2 to 2}
  not listed: {services: {c: {status: 501}}, expect: {service: c, amplification: 1 to 1}}
)");
}

TEST(Hops, ShedTheLowestPriorityFirstAndBelieveOnlyTheTrusted) {
  expect_to_hold(R"(
duration: 10s
sidecars:
  - {service: a, inbound: {trust: 10.0.0.0/8}, dependencies: {b: {retry: off, bulkhead: {limit: 4, max_wait: 50ms}}}}
services: {b: {latency: 40ms}}
load:
  checkout: {to: a, rate: 30/s, priority: critical}
  browse: {to: a, rate: 200/s}
  crawl: {to: a, rate: 30/s, priority: sheddable}
windows: {checkout: {load: checkout}, crawl: {load: crawl}}
expect: {window: crawl, success: at most 5%}
variants:
  trusted: {expect: {window: checkout, success: at least 97%}}
  strangers: {policies: {a/inbound: {trust: []}}, expect: {window: checkout, success: at most 60%}}
)");
}

TEST(Hops, KeepTenantsApartBehindAGateway) {
  expect_to_hold(R"(
duration: 10s
sidecars:
  service: edge
  gateway: {routes: {prefix: /api, strip_prefix: true, dependency: b}}
  dependencies: {b: {rate_limit: {rate: 50/s, burst: 20, per: "header:X-Tenant"}}}
services: {b: {errors: 100%, routes: {match: /items, errors: 0%}}}
load:
  quiet: {to: edge, request: /api/items, rate: 20/s, tenant: quiet}
  noisy: {to: edge, request: /api/items, rate: 200/s, tenant: noisy}
windows: {quiet: {load: quiet}, noisy: {load: noisy}}
expect: [{window: quiet, success: at least 100%}, {window: noisy, goodput: 50/s to 53/s}]
)");
}

TEST(Endpoints, ADeadReplicaCostsNothingUnlessABalancerHidesIt) {
  expect_to_hold(R"(
duration: 20s
sidecars: {service: a, dependencies: {b: {retry: off, breaker: off, connect_timeout: 100ms}}}
services: {b: {replicas: 4}}
load: {to: a, request: POST, rate: 50/s}
timeline: {at: 0s, service: b, replicas: 1, state: down}
variants:
  listed: {expect: {success: at least 100%}}
  balanced: {policies: {a/b: {endpoints: "b:80"}}, expect: {success: 70% to 80%}}
  unreachable:
    timeline: {at: 0s, service: b, replicas: 1, state: unreachable}
    expect: {success: at least 100%, p999: 100ms to 101ms}
)");
}

TEST(Endpoints, HealthChecksSpareTheCalls) {
  expect_to_hold(R"(
duration: 30s
warm_up: 15s
sidecars: {service: a, dependencies: {b: {retry: off, breaker: off, timeout: 1s}}}
services: {b: {replicas: 2}}
load: {to: a, rate: 2/s}
timeline: {at: 1s, service: b, replicas: 1, state: hung}
variants:
  unchecked: {expect: {p999: at least 1s}}
  checked: {policies: {a/b: {health_check: {http: /ready}}}, expect: {p999: at most 1ms}}
)");
}

TEST(Hedges, OfTiedCopiesOnlyOneRuns) {
  const Played played{R"(
duration: 10s
sidecars:
  - {service: a, dependencies: {b: {hedge: {tied: true}}}}
  - {service: b, inbound: {bulkhead: {limit: 1, max_wait: 2s}}}
services: {b: {replicas: 4, latency: {mean: 20ms}}}
load: {to: a, rate: 120/s}
expect: {success: at least 100%}
variants:
  peers: {policies: {b/inbound: {peers: ["b1:80", "b2:80"]}}, expect: {amplification: at most 1.02}}
  no peers: {expect: {amplification: 1.03 to 1.12}}
)"};
  expect_to_hold(played);
  EXPECT_GT(played.link("a/b").hedges, played.link("a/b").calls * 9 / 10);
}

TEST(Fallbacks, AreTriedInOrderAndNeverLieAboutAWrite) {
  const Played played{R"(
duration: 20s
warm_up: 10s
sidecars: {service: a, dependencies: {b: {breaker: off, retry: off, fallback: {dependency: spare}}, spare: {}}}
services: {a: {calls: b}}
load: {to: a, rate: 50/s, items: 10}
timeline: {at: 10s, service: b, errors: 100%}
variants:
  dependency: {expect: [{degraded: at least 100%}, {service: spare, amplification: 1 to 1}]}
  a write that ran: {load: {request: POST}, expect: {success: at most 0%}}
  a write that did not:
    load: {request: POST}
    timeline: {at: 10s, service: b, state: down}
    expect: {degraded: at least 100%}
  stale: {policies: {a/b: {fallback: {stale: 5s}}}, expect: {success: 38% to 56%}}
  never seen: {policies: {a/b: {fallback: {stale: 1h}}}, load: {items: 1000000}, expect: {success: at most 1%}}
  the spare's own:
    services: {spare: {errors: 100%}}
    policies: {a/spare: {fallback: {static: {body: x}}}}
    expect: {degraded: at least 100%}
  forced: {policies: {a/b: {force: {fallback: on}}}, expect: {service: b, requests: at most 0}}
  queue:
    load: {request: PUT}
    policies: {a/b: {fallback: {queue: {}}}}
    expect: {degraded: at least 100%}
)"};
  expect_to_hold(played);
  EXPECT_EQ(played.link("a/b").fallbacks, played.link("a/spare").calls);
  EXPECT_THAT(played.scenario.variants.back().omissions,
              testing::ElementsAre("delivery from the queue of a/b"));
}

TEST(Fleet, EachReplicaHasABreakerOfItsOwn) {
  const Played played{R"(
duration: 5s
sidecars: {service: a, dependencies: {b: {}}}
services: {a: {replicas: 5}, b: {errors: 100%}}
load: {to: a, rate: 100/s}
)"};
  EXPECT_EQ(played.link("a/b").openings, 5U);
}

}  // namespace
}  // namespace ballast::tools::simulate
