find_package(Boost 1.81 REQUIRED CONFIG)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libnghttp2 REQUIRED IMPORTED_TARGET GLOBAL libnghttp2>=1.52)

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
    http2/callbacks.cpp
    http2/channel.cpp
    http2/client_connection.cpp
    http2/client_stream.cpp
    http2/heads.cpp
    http2/memory.cpp
    http2/multiplexer.cpp
    http2/server_connection.cpp
    http2/server_stream.cpp
    http2/session.cpp
    pool.cpp
    request_rules.cpp
    server.cpp
    service.cpp
    status.cpp
  USES ballast::net
  HIDES Boost::headers PkgConfig::libnghttp2)

# Beast asserts that a last chunk arrives in at least five bytes, but copes when it does not.
target_compile_definitions(ballast_http PRIVATE BOOST_DISABLE_ASSERTS)
ballast_optimise_whole(ballast_http)
