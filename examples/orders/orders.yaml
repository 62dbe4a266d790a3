# Orders asks for stock, then for coupons, and then charges. The three timeouts together fit inside its own.

service: orders
admin: 127.0.0.1:9911
store: sqlite:orders.db
allow_faults: on                     # for the drills in examples/drills

inbound:
  listen: 127.0.0.1:8100
  endpoints: [127.0.0.1:3100]        # orders itself
  timeout: 2500ms
  bulkhead: {limit: 200}
  idempotency: {ttl: 24h}            # an order that is sent twice is placed once

dependencies:
  inventory:
    listen: 127.0.0.1:7101
    endpoints: [127.0.0.1:8200]
    timeout: 800ms
    bulkhead: {limit: 20, max_wait: 50ms}
    retry: {attempts: 2, attempt_timeout: 340ms, backoff: 100ms}
    fallback:
      - stale: 5m
      - static: {headers: {Content-Type: application/json}, body: '{"stock": null}'}

  coupons:
    listen: 127.0.0.1:7102
    endpoints: [127.0.0.1:8300]
    criticality: weak                # an order can go ahead at the full price
    timeout: 500ms
    bulkhead: {limit: 20}
    fallback:
      - static: {headers: {Content-Type: application/json}, body: '{"coupons": []}'}

  payment:
    listen: 127.0.0.1:7103
    endpoints: [127.0.0.1:8400]
    timeout: 1s
    bulkhead: {limit: 50, max_wait: 50ms}
    idempotent: keyed                # payment keeps keys, so a charge that has one may be sent again
