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
    scene_sidecar.cpp
    serve/control_page.cpp
    serve/directions.cpp
    serve/layout.cpp
    serve/order_service.cpp
    serve/serve.cpp
    serve/shoppers.cpp
    serve/supplier.cpp
    side.cpp
    sidecar_process.cpp
  HIDES ballast::core ballast::http ballast::sidecar ballast::traffic Boost::json fmt::fmt)
ballast_embed_files(ballast_demo order_files ${PROJECT_SOURCE_DIR}/examples/orders *.yaml)
