# A service that takes payments, and runs each of them once. docs/keys.md explains it.
#
# With the service on port 3000, send this twice. The second reply is the first one again:
#   curl -i 127.0.0.1:8080/payments -H 'Idempotency-Key: order-1' -H 'X-Account: 7' -d amount=100

service: payments
store: sqlite:payments.db            # beside this file; sidecars on several machines need postgres://

inbound:
  listen: 127.0.0.1:8080
  endpoints: [127.0.0.1:3000]        # payments itself
  idempotency:
    scope: header:X-Account          # two accounts may choose the same key
    ttl: 72h                         # longer than any caller goes on retrying
    archive: 90d                     # `ballast keys` can still say that an expired key ran
  routes:
    - match: POST /payments
      idempotency: {required: true}
    - match: POST /donate            # a browser's form has no key, so it spends a token
      one_time_token: on

dependencies:
  # The service forwards `baggage`, and names its call with `Ballast-Step: charge`. The bank then gets an
  # Idempotency-Key that is the same whenever that step is done for the same payment.
  bank:
    listen: 127.0.0.1:7001
    endpoints: [127.0.0.1:8081]
    idempotent: keyed                # the bank honours keys, so such a call may be retried
    timeout: 4s
