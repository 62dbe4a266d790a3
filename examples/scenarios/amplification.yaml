title: Retries multiply from hop to hop
about: >
  The database is dead, and every service above it makes up to three attempts. Left alone, that is 27 requests
  for each user below three hops, and 243 below five. With Ballast's defaults the chain shares one allowance,
  and that is spent from a budget of 10%. The breakers are off, because they would hide what the retries do.

duration: 20s

sidecars:
  - {service: edge, dependencies: {web: {}}}
  - {service: web, dependencies: {cart: {}}}
  - {service: cart, dependencies: {orders: {}}}
  - {service: orders, dependencies: {stock: {}}}
  - {service: stock, dependencies: {database: {}}}

policies:
  "*": {breaker: off, retry: {backoff: 2ms}}

services:
  database: {errors: 100%}

load: {to: cart, rate: 50/s}

variants:
  3 hops, left alone:
    policies: &left-alone
      "*": {propagate: off, retry: {budget: off}}
    expect: {service: database, amplification: exactly 27}
  3 hops, Ballast:
    expect: {service: database, amplification: 1.10 to 1.12}
  5 hops, left alone:
    load: {to: edge}
    policies: *left-alone
    expect: {service: database, amplification: exactly 243}
  5 hops, Ballast:
    load: {to: edge}
    expect: {service: database, amplification: 1.10 to 1.12}
