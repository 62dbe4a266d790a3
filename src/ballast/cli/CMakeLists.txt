find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

add_executable(ballast commands.cpp main.cpp run.cpp status.cpp table.cpp)
target_link_libraries(ballast PRIVATE ballast::demo ballast::sidecar Boost::json CLI11::CLI11 fmt::fmt)
set_target_properties(ballast PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
ballast_configure(ballast)
install(TARGETS ballast)
