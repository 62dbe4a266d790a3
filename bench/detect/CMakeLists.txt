add_executable(detect_bench main.cpp shapes.cpp)
target_link_libraries(detect_bench PRIVATE ballast::detect)
ballast_configure(detect_bench)
