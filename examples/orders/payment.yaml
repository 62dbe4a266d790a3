service: payment
admin: 127.0.0.1:9914
allow_faults: on                     # for the drills in examples/drills
store: sqlite:payment.db

inbound:
  listen: 127.0.0.1:8400
  endpoints: [127.0.0.1:3400]        # payment itself
  timeout: 900ms
  bulkhead: {limit: 64}
  idempotency: {ttl: 24h}            # a repeated charge gets the first one's reply
