find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)

ballast_layer(sidecar
  SOURCES
    crew.cpp
    dependency.cpp
    log.cpp
    path.cpp
    proxy/classify.cpp
    proxy/exchange.cpp
    proxy/forwarding.cpp
    proxy/problem.cpp
    proxy/proxy.cpp
    proxy/relay.cpp
    proxy/upload.cpp
    run.cpp
    worker.cpp
  USES ballast::config ballast::http
  HIDES fmt::fmt spdlog::spdlog)
