find_package(Boost 1.81 CONFIG REQUIRED)

add_library(ballast_asio INTERFACE)
add_library(ballast::asio ALIAS ballast_asio)
set_target_properties(ballast_asio PROPERTIES EXPORT_NAME asio)
target_link_libraries(ballast_asio INTERFACE ballast::ballast Boost::headers)
