title: A dependency turns slow
hypothesis: >
  When coupons takes 3 s to answer, its breaker opens within 10 s, and orders go on at the full price.

sidecars: {orders: 127.0.0.1:9911}
load: {to: 127.0.0.1:8080, request: GET /orders/1, rate: 30/s}

steady:
  for: 5s
  expect: {success: at least 99%, degraded: at most 1%}

abort_unless: {success: at least 90%, p99: at most 2s}
expect: {success: at least 99%}

stages:
  - name: a tenth of the calls
    for: 4s
    faults: {inject: delay, by: 3s, dependency: coupons, share: 10%}
    expect: {of: orders/coupons, breaker_opens: never}
  - name: all calls
    for: 11s
    faults: {inject: delay, by: 3s, dependency: coupons}
    expect: {of: orders/coupons, breaker_opens: at most 10s}
