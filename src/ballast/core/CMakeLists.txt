ballast_layer(core UNITY SOURCES
  breaker/breaker.cpp
  breaker/window.cpp
  bulkhead/bulkhead.cpp
  call.cpp
  call_admission.cpp
  call_retry.cpp
  endpoints/balancer.cpp
  endpoints/health.cpp
  pipeline.cpp
  rate_limit/rate_limiter.cpp
  rate_limit/sliding_window.cpp
  retry/backoff.cpp
  retry/budget.cpp
  settings.cpp
  stats/lanes.cpp
  stats/latency.cpp
  stats/meter.cpp)
