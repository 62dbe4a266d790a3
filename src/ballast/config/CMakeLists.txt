find_package(yaml-cpp REQUIRED)

# The target gained its namespace in yaml-cpp 0.8.
ballast_layer(config
  SOURCES address.cpp checks.cpp connection_options.cpp connections.cpp
          document.cpp fallbacks.cpp guards.cpp http.cpp load.cpp locations.cpp
          meaning.cpp
          members.cpp model.cpp options.cpp policy_options.cpp quantities.cpp reader.cpp routes.cpp slips.cpp stages.cpp
          fault.cpp probe.cpp
          strangers.cpp supervision.cpp supervision_options.cpp text.cpp values.cpp variables.cpp
  USES ballast::core
  HIDES $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
