# An order service, as five sidecars on one machine. A user waits at most 3 s.
#
#   gateway ─► orders ─┬─► inventory
#                      ├─► coupons
#                      └─► payment
#
# `ballast check examples/orders/*.yaml` prints their budgets.

service: gateway
admin: 127.0.0.1:9910
allow_faults: on                     # for the drills in examples/drills

gateway:
  listen: 127.0.0.1:8080
  routes:
    - {prefix: /orders, dependency: orders}

dependencies:
  orders:
    endpoints: [127.0.0.1:8100]      # the sidecar of orders
    timeout: 2800ms
    rate_limit: {rate: 1000/s}
    retry: off                       # leaves the chain's retries to orders, which repeats only what failed
