find_package(rapidcheck REQUIRED)

ballast_test(core USES ballast::core ballast::context rapidcheck SOURCES
  adaptive_limit_test.cpp
  balancer_test.cpp
  breaker_test.cpp
  bulkhead_test.cpp
  call_admission_test.cpp
  call_attempt_timeout_test.cpp
  call_evidence_test.cpp
  call_gate_test.cpp
  call_hedge_test.cpp
  call_hops_test.cpp
  call_property_test.cpp
  call_retry_test.cpp
  call_tie_test.cpp
  call_time_test.cpp
  context_test.cpp
  detect_test.cpp
  fallback_test.cpp
  pipeline_test.cpp
  rate_limit_test.cpp
  retry_test.cpp
  settings_test.cpp
  stale_test.cpp
  stats_test.cpp
  succession_test.cpp
  supervisor_property_test.cpp
  supervisor_test.cpp
  switches_test.cpp
  tenants_test.cpp
  vitals_test.cpp)

# Optimising the tests would take far longer than running them.
target_compile_options(core_test PRIVATE -O0)
