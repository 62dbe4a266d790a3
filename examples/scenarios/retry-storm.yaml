title: A retry storm outlasts its cause
about: >
  The database is 70% busy, and is slow for five seconds. Its queue grows past the callers' timeout, they retry,
  and from then on it works only for callers who have left. A retry budget lets the queue drain at last; an
  adaptive limit keeps it short, and recovers at once.

duration: 60s

sidecars:
  - service: orders
    dependencies:
      database:
        timeout: 1s
        breaker: off
        retry: {attempts: 3, attempt_timeout: 300ms}

services:
  database: {workers: 4, latency: {median: 19ms, p99: 40ms}}

load: {to: orders, rate: 140/s}

timeline:
  - {at: 10s, for: 5s, service: database, latency: 100ms}

windows:
  the end: {from: 50s}

variants:
  plain retries:
    policies:
      orders/database: {retry: {budget: off}}
    expect:
      - recovery: never
      - {window: the end, success: exactly 0%, amplification: exactly 3, wasted: at least 30%}
  retry budget:
    expect:
      - recovery: 5s to 25s
      - {window: the end, success: at least 99.9%}
  budget and adaptive limit:
    policies:
      orders/database: {bulkhead: {limit: adaptive, max_wait: 50ms}}
    expect:
      - recovery: at most 2s
      - {window: the end, success: at least 99%}
