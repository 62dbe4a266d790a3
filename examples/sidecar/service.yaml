# A typical service: orders takes requests from its callers, and calls three other services.
# docs/configuration.md lists every key.

service: orders
admin: 127.0.0.1:9900                # /ready, /metrics and /api/status

# Callers reach orders through here, so that a surge is refused before it can queue.
inbound:
  listen: 127.0.0.1:8080
  endpoints: [127.0.0.1:3000]        # orders itself
  timeout: 8s                        # longer than any call that orders makes
  rate_limit: {rate: 500/s, burst: 100}
  bulkhead: {limit: 64, max_wait: 50ms}

# Every dependency inherits these; inbound does not.
defaults:
  timeout: 1s                        # the whole call, retries included
  retry: {attempts: 3, backoff: 25ms}

dependencies:
  inventory:
    listen: 127.0.0.1:7001
    endpoints: [127.0.0.1:8081, 127.0.0.1:8082]
    routes:                          # the first match overrides the keys above
      - match: POST /search
        read_only: true              # it changes nothing, so it may be retried though it is a POST
      - match: GET /reports/*
        timeout: 5s
        bulkhead: {limit: 4}         # slow reports cannot crowd out the other calls

  # A POST that may have reached payments is never sent again. That needs no setting.
  payments:
    listen: 127.0.0.1:7002
    endpoints: [127.0.0.1:8083]
    timeout: 5s
    bulkhead: {limit: 20, max_wait: 100ms}

  # An order can do without these, so a read that fails gets an empty list, marked Ballast-Degraded.
  recommendations:
    listen: 127.0.0.1:7003
    endpoints: [127.0.0.1:8084]
    criticality: weak
    timeout: 200ms
    fallback:
      - static:
          headers: {Content-Type: application/json}
          body: '{"items": []}'
