title: Hedging at p95 costs about 5% more load
about: >
  Any replica may stall on any request. A second copy, sent once the first is slower than 95% of recent ones,
  cuts the tail. Waiting for p99 is too late here, since 2% of the requests stall.

duration: 65s
warm_up: 5s

sidecars:
  - {service: shop, dependencies: {catalog: {}}}

services:
  catalog:
    replicas: 4
    latency: {median: 10ms, p99: 25ms}
    stall: {share: 2%, for: 300ms}

load: {to: shop, rate: 200/s}

expect: {success: exactly 100%}

variants:
  no hedging:
    expect: {p99: at least 300ms, amplification: exactly 1}
  after p95:
    policies:
      shop/catalog: {hedge: {after: p95}}
    expect: {p99: at most 40ms, amplification: 1.04 to 1.06}
  after p99:
    policies:
      shop/catalog: {hedge: {after: p99}}
    expect: {amplification: at most 1.025}
