cmake_minimum_required(VERSION 3.25)
project(ballast VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Keeps a service standing when what it calls is slow, flaky or dead")

# A project that embeds Ballast gets the parts that need no third-party package, unless it asks for more.
option(BALLAST_ASIO "Build ballast::asio (needs Boost)" ${PROJECT_IS_TOP_LEVEL})
option(BALLAST_YAML "Build ballast::yaml (needs yaml-cpp)" ${PROJECT_IS_TOP_LEVEL})
option(BALLAST_PROGRAM "Build the ballast program" ${PROJECT_IS_TOP_LEVEL})
option(BALLAST_DEVELOP "Build the tests and examples, with warnings as errors" OFF)

include(GNUInstallDirs)
include(cmake/targets.cmake)

add_subdirectory(src/ballast/core)
if(BALLAST_YAML OR BALLAST_PROGRAM)
  add_subdirectory(src/ballast/config)
endif()

if(BALLAST_DEVELOP)
  enable_testing()
  add_subdirectory(tests)
endif()
