find_package(Boost 1.81 CONFIG REQUIRED)

add_library(ballast_asio INTERFACE)
add_library(ballast::asio ALIAS ballast_asio)
set_target_properties(ballast_asio PROPERTIES EXPORT_NAME asio)
target_link_libraries(ballast_asio INTERFACE ballast::ballast Boost::headers)

if(BALLAST_DEVELOP)
  # GCC warns that its thread sanitizer cannot see the fences in Asio's headers.
  target_compile_options(ballast_asio INTERFACE $<BUILD_INTERFACE:$<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>>)
endif()
