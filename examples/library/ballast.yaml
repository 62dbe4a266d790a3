defaults: {timeout: 2s}

dependencies:
  inventory:
    endpoints: [127.0.0.1:8081, 127.0.0.1:8082]
    bulkhead: {limit: 20}
    routes:
      - match: GET /reports/*
        timeout: 30s
