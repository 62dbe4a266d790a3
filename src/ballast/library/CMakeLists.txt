find_package(Threads REQUIRED)

ballast_layer(ballast USES ballast::core Threads::Threads SOURCES
  attempt.cpp
  cause.cpp
  classifier.cpp
  drive/blocking.cpp
  drive/judge.cpp
  drive/policy_state.cpp
  drive/remote.cpp
  error.cpp
  policy.cpp
  pool/driver.cpp
  pool/workers.cpp
  time/alarms.cpp
  time/clock.cpp
  time/precise_now.cpp
  time/sleeper.cpp)

# Like the core, one translation unit, so that the clock is inlined into the blocking driver.
get_target_property(unity ballast_core UNITY_BUILD)
set_target_properties(ballast_ballast PROPERTIES UNITY_BUILD "${unity}" UNITY_BUILD_BATCH_SIZE 0)
