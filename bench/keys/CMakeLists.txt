add_executable(keys_bench without_http.cpp)
target_link_libraries(keys_bench PRIVATE ballast::durable ballast::once)
ballast_configure(keys_bench)
