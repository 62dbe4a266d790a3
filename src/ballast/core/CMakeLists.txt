ballast_layer(core SOURCES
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

# As one translation unit the stages are inlined into each other, whatever flags a user links with.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(ballast_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
