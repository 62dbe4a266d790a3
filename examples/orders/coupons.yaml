service: coupons
admin: 127.0.0.1:9913
allow_faults: on                     # for the drills in examples/drills

inbound:
  listen: 127.0.0.1:8300
  endpoints: [127.0.0.1:3300]        # coupons itself
  timeout: 450ms
  bulkhead: {limit: 64}
