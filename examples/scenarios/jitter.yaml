title: The four jitters
about: >
  A thousand callers arrive at once at a store that serves ten at a time and refuses the rest. Without jitter
  they come back together, wave after wave, and the store is idle in between. Any jitter spreads them out.

duration: 4s

sidecars:
  - service: app
    dependencies:
      store:
        timeout: 20s
        breaker: off
        retry: {attempts: 100, backoff: 100ms, max_backoff: 1s, budget: off}

services:
  store: {workers: 10, queue: 0, latency: 10ms}

load: {to: app, rate: 0/s}

timeline:
  - {at: 0s, burst: 1000}

variants:
  none:
    policies: {app/store: {retry: {jitter: none}}}
    expect: {success: at most 30%, amplification: at least 15}
  full:
    policies: {app/store: {retry: {jitter: full}}}
    expect: &spread {success: exactly 100%, p99: at most 2.5s, amplification: at most 6}
  equal:
    policies: {app/store: {retry: {jitter: equal}}}
    expect: *spread
  decorrelated:
    policies: {app/store: {retry: {jitter: decorrelated}}}
    expect: *spread
