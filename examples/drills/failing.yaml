title: Half of the calls fail
hypothesis: >
  When half of inventory's answers are errors, users see none, and the retry budget keeps the extra load small.
  When more fail, the breaker opens, and inventory is left alone.

sidecars: {orders: 127.0.0.1:9911}
load: {to: 127.0.0.1:8080, request: GET /orders/1, rate: 50/s}

steady:
  for: 5s
  expect: {success: at least 99%, degraded: at most 1%}

abort_unless: {success: at least 90%}
expect: {success: at least 99%}

stages:
  # A retry mends some of these, so the share of failed calls stays just below the breaker's 50%.
  - name: half
    for: 10s
    faults: {inject: error, status: 503, dependency: inventory, share: 50%}
    expect: {of: orders/inventory, amplification: at most 1.25x}
  - name: past the threshold
    for: 8s
    faults: &most {inject: error, status: 503, dependency: inventory, share: 80%}
    expect: {of: orders/inventory, breaker_opens: at most 8s}
  - name: while it is open
    for: 11s                         # long enough for a probe
    faults: *most
    expect: {of: orders/inventory, amplification: at most 0.1x}
