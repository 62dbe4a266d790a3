title: Twice the capacity
hypothesis: >
  The gateway admits 1,000 requests a second. Offered twice that, it refuses the excess at once, goes on serving
  nearly its capacity, and neither it nor the sidecar of orders swells.

sidecars: {gateway: 127.0.0.1:9910, orders: 127.0.0.1:9911}
load: {to: 127.0.0.1:8080, request: GET /orders/1, rate: 100/s}

steady:
  for: 5s
  expect: {success: at least 99%, degraded: at most 1%}

abort_unless:
  - p99: at most 2s
  - {of: gateway, memory: at most 256MiB}
  - {of: orders, memory: at most 256MiB}

expect:
  - {of: gateway, memory: at most steady + 32MiB}
  - {of: orders, memory: at most steady + 32MiB}

stages:
  - name: half the capacity
    for: 4s
    load: 5x
    expect: {success: at least 99%}
  - name: twice the capacity
    for: 10s
    load: 20x
    expect: {refused: 35% to 65%, goodput: at least 800/s, p99: at most 500ms}
