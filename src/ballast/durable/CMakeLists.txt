find_package(OpenSSL REQUIRED)
find_package(Threads REQUIRED)

ballast_layer(durable USES ballast::sql Threads::Threads HIDES OpenSSL::Crypto SOURCES
  digest.cpp
  fence.cpp
  keys/claim.cpp
  keys/records.cpp
  keys/steps.cpp
  message.cpp
  presence.cpp
  queue/delivery.cpp
  queue/intake.cpp
  queue/records.cpp
  queue/states.cpp
  schema.cpp
  session.cpp
  store.cpp
  sweeper.cpp
  tokens.cpp)

add_subdirectory(leases)
add_subdirectory(members)
