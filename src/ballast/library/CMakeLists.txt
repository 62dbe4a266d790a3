find_package(Threads REQUIRED)

ballast_layer(ballast USES ballast::context ballast::core Threads::Threads SOURCES
  attempt.cpp
  cause.cpp
  classifier.cpp
  client/driver.cpp
  client/headers.cpp
  client/setup.cpp
  context.cpp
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
