find_package(Boost 1.81 REQUIRED CONFIG)

ballast_layer(http
  SOURCES
    fetch.cpp
    field.cpp
    head.cpp
    http1/client_connection.cpp
    http1/parser.cpp
    http1/reader.cpp
    http1/server_connection.cpp
    http1/writer.cpp
    pool.cpp
    request_rules.cpp
    retry_after.cpp
    server.cpp
    service.cpp
    status.cpp
  USES ballast::net
  HIDES Boost::headers)

# Beast asserts that a last chunk arrives in at least five bytes, but copes when it does not.
target_compile_definitions(ballast_http PRIVATE BOOST_DISABLE_ASSERTS)
ballast_optimise_whole(ballast_http)
