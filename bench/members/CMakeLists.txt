add_executable(members_bench rounds.cpp)
target_include_directories(members_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests/gossip)
target_link_libraries(members_bench PRIVATE ballast::core)
ballast_configure(members_bench)
