# The sidecars must run under libfaketime, which `examples/drills/run clock` sees to.

title: The clock steps back
hypothesis: >
  When the wall clock steps back by an hour, and later forward again, no read or keyed write fails or waits,
  and no breaker opens.

sidecars: {orders: 127.0.0.1:9911}
load:
  - {to: 127.0.0.1:8080, request: GET /orders/1, rate: 30/s}
  - {to: 127.0.0.1:8080, request: POST /orders, keyed: on, rate: 20/s}

steady:
  for: 5s
  expect: {success: at least 99%, degraded: at most 1%}

abort_unless: {success: at least 90%, p99: at most 2s}

expect:
  - {success: at least 99.9%, degraded: at most 1%, p99: at most 2x steady + 50ms}
  - {of: orders/payment, breaker_opens: never}

stages:
  - {name: five seconds, for: 4s, faults: {inject: clock_step, by: -5s}}
  - {name: an hour, for: 6s, faults: {inject: clock_step, by: -1h}}
