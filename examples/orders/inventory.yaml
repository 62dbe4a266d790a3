service: inventory
admin: 127.0.0.1:9912
allow_faults: on                     # for the drills in examples/drills

inbound:
  listen: 127.0.0.1:8200
  endpoints: [127.0.0.1:3200]        # inventory itself
  timeout: 300ms                     # below one attempt of its caller
  bulkhead: {limit: 64}
