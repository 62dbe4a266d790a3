find_package(fmt REQUIRED)

add_executable(simulate_bench speed.cpp)
target_link_libraries(simulate_bench PRIVATE ballast::simulate fmt::fmt)
ballast_configure(simulate_bench)
