title: Everything is down
hypothesis: >
  When neither coupons nor inventory accepts a connection, fallbacks answer every read, and once the breakers
  are open the 99th percentile is no worse than before.

sidecars: {orders: 127.0.0.1:9911}
load: {to: 127.0.0.1:8080, request: GET /orders/1, rate: 50/s}

steady:
  for: 5s
  expect: {success: at least 99%, degraded: at most 1%}

abort_unless: {success: at least 90%, p99: at most 2s}
expect: {success: at least 99%, degraded: at least 95%}

stages:
  - name: coupons
    for: 3s
    faults: &coupons {inject: refused, dependency: coupons}
  - name: inventory too
    for: 7s
    faults: &both [*coupons, {inject: refused, dependency: inventory}]
    expect:
      - p99: at most steady + 300ms                     # until then, a call waits for its retries
      - {of: orders/inventory, breaker_opens: at most 7s}
  - name: breakers open
    for: 11s
    faults: *both
    expect: {p99: at most 1.5x steady}
