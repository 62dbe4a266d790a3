title: The order service under three faults
about: >
  The five sidecars of examples/orders, as they are. Inventory turns slow, then coupons goes down, and then
  a share of the payments fail. Beside them are the same services with little more than long timeouts.

duration: 120s

sidecars:
  - ../orders/gateway.yaml
  - ../orders/orders.yaml
  - ../orders/inventory.yaml
  - ../orders/coupons.yaml
  - ../orders/payment.yaml

services:
  orders:
    replicas: 2
    workers: 24
    latency: {median: 5ms, p99: 15ms}
    calls:
      - {to: inventory, request: GET /stock}
      - {to: coupons, request: GET /coupons}
      - {to: payment, request: POST /charges, key: on}
  inventory: {replicas: 2, workers: 16, latency: {median: 15ms, p99: 60ms}}
  coupons: {latency: {median: 10ms, p99: 40ms}}
  payment: {replicas: 2, latency: {median: 60ms, p99: 200ms}}

load: {to: gateway, request: POST /orders, rate: 40/s, timeout: 3s}

timeline:
  - {at: 10s, for: 15s, service: inventory, latency: 3s}
  - {at: 60s, for: 15s, service: coupons, state: down}
  - {at: 95s, for: 15s, service: payment, errors: 8%}

windows:
  slow inventory: {from: 10s, to: 25s}
  no coupons: {from: 60s, to: 75s}
  flaky payment: {from: 95s, to: 110s}

variants:
  unprotected:
    policies:
      "*": &bare {timeout: 30s, breaker: off, bulkhead: off, retry: off, fallback: off}
      "*/inbound": *bare
    expect:
      - {window: slow inventory, success: at most 20%}
      - {window: flaky payment, success: at most 96%}
  protected:
    expect:
      - {window: slow inventory, success: at least 99%, p99: at most 1.2s}
      - {window: no coupons, success: exactly 100%, p99: at most 500ms}
      - {window: flaky payment, success: at least 99%}
