find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

add_executable(ballast
  admin_client.cpp cells.cpp commands.cpp main.cpp report.cpp run.cpp schema.cpp status.cpp switch.cpp table.cpp
  check.cpp check_json.cpp check_report.cpp graphviz.cpp import.cpp
  drill.cpp report_file.cpp
  detect.cpp detect_report.cpp text_file.cpp
  keys.cpp keys_reply.cpp keys_report.cpp queue.cpp queue_report.cpp store_choice.cpp
  page.cpp simulate.cpp
  lease.cpp lease_warden.cpp lease_watch.cpp)
target_link_libraries(ballast PRIVATE ballast::drill)
target_link_libraries(ballast PRIVATE ballast::demo ballast::detect ballast::leases ballast::sidecar Boost::json CLI11::CLI11 fmt::fmt)
target_link_libraries(ballast PRIVATE ballast::check ballast::import ballast::simulate)
set_target_properties(ballast PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Clang needs to be told that some of what it links is bitcode.
target_link_options(ballast PRIVATE $<$<CONFIG:Release>:-flto=auto>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_link_options(ballast PRIVATE $<$<CONFIG:Release>:--param=inline-unit-growth=400>)
endif()
# CLI11 is slow to compile, and changes to the commands need not pay for it.
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
ballast_configure(ballast)
install(TARGETS ballast)
