# Servers on loopback, for the clients' examples and tests.

if(BALLAST_CURL)
  find_package(Boost 1.81 CONFIG REQUIRED)
  add_library(web_server STATIC web_server.cpp)
  target_link_libraries(web_server PUBLIC ballast::curl PRIVATE Boost::headers)
  target_include_directories(web_server PUBLIC ..)
  # GCC warns that its thread sanitizer cannot see the fences in Asio's headers.
  target_compile_options(web_server PRIVATE -O0 $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
  ballast_configure(web_server)
endif()

if(BALLAST_GRPC)
  find_package(Protobuf REQUIRED)
  set(generated inventory.pb.cc inventory.grpc.pb.cc)
  add_custom_command(OUTPUT ${generated} inventory.pb.h inventory.grpc.pb.h DEPENDS inventory.proto
    COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=. --grpc_out=.
            --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> inventory.proto)
  add_custom_target(inventory_sources DEPENDS ${generated})

  # Generated code is not held to our warnings or linted.
  add_library(inventory_server STATIC ${generated})
  add_dependencies(inventory_server inventory_sources)
  target_link_libraries(inventory_server PUBLIC ballast::grpc protobuf::libprotobuf)
  target_include_directories(inventory_server PUBLIC ..)
  target_include_directories(inventory_server SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(inventory_server PRIVATE -O0)
  set_target_properties(inventory_server PROPERTIES UNITY_BUILD ON EXPORT_COMPILE_COMMANDS OFF)
endif()
