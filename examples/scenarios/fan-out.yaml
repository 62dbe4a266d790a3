title: A rare stall becomes the rule
about: >
  One request in a hundred stalls for a second. A search that waits for a hundred shards meets such a stall with
  a chance of 1 − 0.99¹⁰⁰, which is 63%. A hedge for each slow shard takes nearly all of that away.

duration: 60s
slow_after: 1s

sidecars:
  - {service: search, dependencies: {shard: {}}}

services:
  search: {calls: {to: shard, times: 100}}
  shard:
    replicas: 100
    latency: {median: 10ms, p99: 20ms}
    stall: {share: 1%, for: 1s}

load: {to: search, rate: 40/s}

variants:
  100 shards:
    expect: {slow: 60% to 66%}
  100 shards, hedged:
    load: {rate: 10/s}
    policies:
      search/shard: {hedge: {after: p95}}
    expect: {slow: at most 5%, amplification: at most 1.06}
  1 shard:
    services:
      search: {calls: shard}
    expect: {slow: at most 2%}
