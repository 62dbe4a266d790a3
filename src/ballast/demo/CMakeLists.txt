find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(fmt REQUIRED)

ballast_layer(demo
  SOURCES
    client.cpp
    demo.cpp
    figures.cpp
    json.cpp
    loopback.cpp
    middle_service.cpp
    narrator.cpp
    play.cpp
    sample_service.cpp
    scene.cpp
    side.cpp
    sidecar_process.cpp
  HIDES ballast::core ballast::http Boost::json fmt::fmt)
